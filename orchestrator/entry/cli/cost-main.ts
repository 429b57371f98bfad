// `cost` has a bundle of its own, as loading every command would take longer than reading what it has kept.
import { runCommandLine } from "./command-line.ts";
import { addCost } from "./cost.ts";

runCommandLine([addCost]);
