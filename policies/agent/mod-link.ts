/** What our mod has said from inside an agent's process. */
export interface ModLink {
  reportedAt: number;
  /** When we rang for a report that has not come yet. */
  calledAt: number | null;
  /** Why it cannot rotate at all, if so. */
  fault: string | null;
  /** Why it can swap between turns only, if so. */
  midTurnObstacle: string | null;
  /** False until this process has made a request that a fork could share. */
  canFork: boolean;
  /** The agent's own word on where it would compact. */
  compactsAt: number | null;
  /** The request count at which a job was last lost through nobody's fault. */
  lostJobAt: number | null;
  /** The latest failure in this context. */
  failure: { reason: string; at: number; tokens: number; count: number } | null;
}
