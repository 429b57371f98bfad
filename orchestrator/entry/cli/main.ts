import { runCommandLine } from "./command-line.ts";
import { addContext } from "./context.ts";
import { addCost } from "./cost.ts";
import { addDoctor } from "./doctor.ts";
import { addExplain } from "./explain.ts";
import { addForget } from "./forget.ts";
import { addHistory } from "./history.ts";
import { addInstall } from "./install.ts";
import { addLedger } from "./ledger.ts";
import { addMemo } from "./memo.ts";
import { addRecall } from "./recall.ts";
import { addReopen } from "./reopen.ts";
import { addReport } from "./report.ts";
import { addRotate } from "./rotate.ts";
import { addRun } from "./run.ts";
import { addScreen } from "./screen.ts";
import { addService } from "./service.ts";
import { addStart } from "./start.ts";
import { addStatus } from "./status.ts";
import { addStatusLineCommand } from "./statusline.ts";
import { addSteering } from "./steer.ts";
import { addTune } from "./tune.ts";
import { addWatch } from "./watch.ts";
import { addWork } from "./work.ts";

const COMMANDS = [
  addInstall,
  addWatch,
  addRun,
  addStatus,
  addReport,
  addExplain,
  addDoctor,
  addRotate,
  addSteering,
  addWork,
  addHistory,
  addMemo,
  addLedger,
  addRecall,
  addForget,
  addCost,
  addTune,
  addContext,
  addStatusLineCommand,
  addService,
  addStart,
  addScreen,
  addReopen,
];

runCommandLine(COMMANDS);
