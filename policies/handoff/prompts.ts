import type { Language } from "../agent/settings.ts";

/** Everything that a model is told. It is worded as fact, since text that poses as a system command is distrusted. */
export interface Prompts {
  resume: string;
  /** Typed by the supervisor, and expanded into the ask by the prompt hook. */
  typedAsk: string;
  situation(tokens: string): string;
  wrapUp: string;
  checkpoint(action: string): string;
  ask: string;
  shorten(size: number, limit: number): string;
  reminder(tokens: string, threshold: string, room: string | null): string;
  memoHeading(part: string, path: string): string;
  stale: string;
  promptsAfter: string;
  pathOnly(path: string): string;
  pointer(path: string): string;
  /** Goes with the `/goal` that is typed in place of the resume prompt. */
  goalResume(path: string): string;
  cut(path: string): string;
  /** In place. The first line of `swapped` is all that the pane shows. */
  checkpointFirst(action: string): string;
  forked: string;
  swapped(tokens: string, path: string): string;
  notes: Record<
    "heading" | "goal" | "todo" | "plan" | "folder" | "git" | "tasks" | "jobs" | "session" | "answer",
    string
  >;
}

const ENGLISH: Prompts = {
  resume: "Continue the work from the next step in the handoff memo.",
  typedAsk: "herd-resume: time to hand over",
  situation: (tokens) =>
    `herd-resume, which the user set up: this context holds ${tokens} tokens and will be replaced by a fresh one that knows only your handoff memo.`,
  wrapUp: "Start no new step. The work resumes from the memo.",
  checkpoint: (action) => `Before the memo: ${action}`,
  ask: `Reply with the memo itself, as plain text in this form and under 6,000 characters. It needs no tool or file.
<handoff>
next: continue
## Goal
## Files in progress
## Uncommitted changes
## Decisions
## Next step
</handoff>
Its first line is "next: continue" if work remains, "next: wait" if you need the user's answer first, or "next: done" if nothing remains. Keep the user's standing instructions. Git status and background tasks are added for you.`,
  shorten: (size, limit) =>
    `herd-resume: that handoff memo has size ${size}, and only ${limit} can be handed over. Reply with a shorter one, again inside <handoff>…</handoff>.`,
  reminder: (tokens, threshold, room) =>
    `herd-resume: this context holds ${tokens} tokens, past its threshold of ${threshold}${room ? `, with ${room} left before automatic compaction` : ""}. It is due to be rotated, so prefer small steps.`,
  memoHeading: (part, path) => `Handoff memo from your previous context${part}, kept by herd-resume in ${path}`,
  stale: "This memo is stale: the conversation went on after it, so check the current state first.",
  promptsAfter: "Prompts that came after the memo:",
  pathOnly: (path) => `A handoff memo over 6 hours old was not loaded. It is in ${path}`,
  pointer: (path) => `The handoff memo is also in ${path}`,
  goalResume: (path) => `This goal is not new. Go on from the next step in the notes above, which are also in ${path}`,
  cut: (path) => `[Cut to fit. The whole text is in ${path}]`,
  checkpointFirst: (action) =>
    `herd-resume, which the user set up: the earlier part of this context is about to be replaced by notes. The user's instruction for that moment follows; after it, the work goes on as before.\n${action}`,
  forked: "This is a copy of the conversation, made only for the memo. The work goes on elsewhere.",
  swapped: (tokens, path) =>
    `Context rotated at ${tokens}\nherd-resume, which the user set up, replaced the earlier messages by the handoff below, which is no new request. The messages after it are the latest ones, word for word, and may be ahead of it. The memo is also in ${path}`,
  notes: {
    heading: "Added by herd-resume",
    goal: "The goal that the user set with /goal:",
    todo: "Open tasks:",
    plan: "Plan file:",
    folder: "Your shell was in:",
    jobs: "Scheduled jobs, which still run:",
    git: "Branch and git status:",
    tasks: "Background tasks still running:",
    session: "Previous session and its transcript:",
    answer: "Your last message to the user, which is no longer on their screen:",
  },
};

const JAPANESE: Prompts = {
  resume: "引き継ぎメモの「次の一手」から作業を再開してください。",
  typedAsk: "herd-resume: 交代の時間です",
  situation: (tokens) =>
    `herd-resume（ユーザーが導入したツール）より: このコンテキストは ${tokens} トークンに達しました。引き継ぎメモだけを受け取る新しいコンテキストに切り替わります。`,
  wrapUp: "新しい作業は始めないでください。続きはメモから再開されます。",
  checkpoint: (action) => `メモの前に行うこと: ${action}`,
  ask: `引き継ぎメモを次の形式で、6,000 文字以内で返信に直接書いてください。ツールやファイルは不要です。
<handoff>
next: continue
## 目的
## 作業中のファイル
## 未コミットの変更
## 決定事項
## 次の一手
</handoff>
1 行目は、作業が残っていれば "next: continue"、ユーザーの回答が必要なら "next: wait"、完了していれば "next: done" にします。ユーザーからの継続的な指示も残してください。git status とバックグラウンドタスクは自動で追記されます。`,
  shorten: (size, limit) =>
    `herd-resume より: 引き継ぎメモの大きさが ${size} あり、上限の ${limit} を超えています。短くして、もう一度 <handoff>…</handoff> の中に書いてください。`,
  reminder: (tokens, threshold, room) =>
    `herd-resume より: このコンテキストは ${tokens} トークンで、しきい値 ${threshold} を超えています。${room ? `自動圧縮まで残り ${room} です。` : ""}まもなく切り替わるので、小さな単位で進めてください。`,
  memoHeading: (part, path) => `前のコンテキストからの引き継ぎメモ${part}です。herd-resume による控え: ${path}`,
  stale: "このメモは古くなっています (stale)。メモの後も会話が続いたため、まず現状を確認してください。",
  promptsAfter: "メモの後に届いたプロンプト:",
  pathOnly: (path) => `6 時間以上前の引き継ぎメモは読み込まれていません。場所: ${path}`,
  pointer: (path) => `引き継ぎメモの控え: ${path}`,
  goalResume: (path) => `このゴールは続きです。上のメモの「次の一手」から再開してください。控え: ${path}`,
  cut: (path) => `[長いため省略しました。全文: ${path}]`,
  checkpointFirst: (action) =>
    `herd-resume（ユーザーが導入したツール）より: まもなく、このコンテキストの前半が要点に置き換わります。その前に行うようユーザーが指示した内容は次のとおりです。終わったら元の作業を続けてください。\n${action}`,
  forked: "これはメモを書くためだけの会話の複製です。作業は別に続いています。",
  swapped: (tokens, path) =>
    `コンテキストを ${tokens} で切り替えました\n以前のメッセージは以下の引き継ぎに置き換えられました。これは新しい依頼ではありません。この後に続くメッセージは直近のものそのままで、引き継ぎより先に進んでいることがあります。メモの控え: ${path}`,
  notes: {
    heading: "herd-resume による追記",
    goal: "ユーザーが /goal で設定したゴール:",
    todo: "未完了のタスク:",
    plan: "計画ファイル:",
    folder: "シェルの作業フォルダ:",
    jobs: "予約済みのジョブ（引き続き実行されます）:",
    git: "ブランチと git status:",
    tasks: "実行中のバックグラウンドタスク:",
    session: "前のセッションとそのトランスクリプト:",
    answer: "ユーザーへの最後のメッセージ（画面からは消えています）:",
  },
};

export const PROMPTS: Readonly<Record<Language, Prompts>> = { en: ENGLISH, ja: JAPANESE };
