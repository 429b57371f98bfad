import { arrayIn, type JsonObject, objectIn, parseObject } from "../../platform/text.ts";

// A transcript has the rows of OpenCode's table of messages: `{ type, id, parentId, seq, timestamp, data }`, after one
// of the type "opencode-session".

/** Only what a request cost. */
export function withoutWords({ data, ...row }: JsonObject): JsonObject {
  const { model, tokens, finish } = objectIn(data);
  return { ...row, data: { model, tokens, finish } };
}

/** Each row keeps its length, as a thread's record knows rows by their offsets. */
export function textWithoutWords(text: string): string {
  return text.replace(/[^\n]+/g, (line) => {
    const short = JSON.stringify(withoutWords(parseObject(line)));
    const spare = Buffer.byteLength(line) - Buffer.byteLength(short);
    return spare < 0 ? line : `${short.slice(0, -1)}${" ".repeat(spare)}}`;
  });
}

export function partsIn(data: JsonObject, type: string): JsonObject[] {
  return arrayIn(data.content)
    .map(objectIn)
    .filter((part) => part.type === type);
}
