/**
 * What went wrong in the swaps that the scripted API saw. A request that holds a fork's memo for the first time must
 * hold all of it, and every tool result that the fork did not see.
 */
export function swapFaults(requests) {
  const faults = requests.filter(({ kind }) => kind === "invalid").map(({ fault }) => fault);
  for (const fork of requests.filter(({ kind, markerWritten }) => kind === "fork" && markerWritten)) {
    const own = requests.filter(({ kind, agent, session }) => kind === "main" && !agent && session === fork.session);
    const end = fork.markerWritten.replace("MEMO", "END");
    const index = own.findIndex(({ markersSeen }) => markersSeen.includes(fork.markerWritten));
    if (index < 1) continue;
    const [before, first] = [own[index - 1], own[index]];
    const unseen = [...before.resultsSeen, ...before.callIds].filter((id) => !fork.resultsSeen.includes(id));
    if (!first.endsSeen.includes(end)) faults.push(`${fork.markerWritten} did not arrive whole`);
    for (const id of unseen)
      if (!first.resultsSeen.includes(id)) faults.push(`${id} was dropped after ${fork.markerWritten}`);
  }
  return faults;
}
