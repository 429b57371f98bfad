// Each agent words its errors in its own way, and most quote the API's status or its name for the error.

const STATUS = /(?:^|: |\bError:? |\bstatus:? |\bHTTP )([45]\d\d)\b/i;
const LASTING =
  /invalid.request|authenticat|unauthori[sz]ed|billing|credit|spend(?:ing)?.(?:limit|cap)|insufficient.quota|not.found|max.output|context.(?:window|length)|too long/i;
const PASSING =
  /server.?(?:error|overloaded)|overloaded|(?:rate|usage).limit|timed?.?out|connect|network|stream|socket|fetch failed|terminated|\bECONN/i;

/** Whether a later try can succeed with nothing changed. An error that is not known cannot. */
export function isPassing(error: string): boolean {
  if (LASTING.test(error)) return false;
  const status = Number(STATUS.exec(error)?.[1]);
  return status ? status >= 500 || status === 408 || status === 429 : PASSING.test(error);
}
