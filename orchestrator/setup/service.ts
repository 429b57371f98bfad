import { join } from "node:path";
import type { Environment } from "../../pane-io/host.ts";
import { escapeXml } from "../../policies/format.ts";
import { KINDS, VARIABLE_NAMES } from "../agents/registry.ts";
import { homeOf, programPath, statePath, xdgFolder } from "../platform/folders.ts";
import { COMMAND_LAUNCHER } from "../platform/program.ts";
import type { System } from "../platform/system.ts";

const UNIT = "herd-resume.service";
const LABEL = "dev.herd-resume.watch";
/** An init system gives a service almost no environment, so these are written into it. */
const PASSED_ON = [
  "PATH",
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "XDG_DATA_HOME",
  ...KINDS.flatMap(({ variables }) => variables.folders),
  "NODE_EXTRA_CA_CERTS",
  ...["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]),
  ...Object.values(VARIABLE_NAMES),
];

type CommandLine = readonly [string, ...string[]];

/** One init system's way of running `watch` for a user. */
export interface ServiceManager {
  path: string;
  render(command: readonly string[], variables: readonly (readonly [string, string])[]): string;
  start: readonly CommandLine[];
  stop: CommandLine;
}

export function serviceManager(environment: Environment, platform: string = process.platform): ServiceManager {
  return platform === "darwin" ? launchd(environment) : systemd(environment);
}

export function serviceText(manager: ServiceManager, environment: Environment, flags: readonly string[]): string {
  const variables = PASSED_ON.flatMap((name) => (environment[name] ? [[name, environment[name]] as const] : []));
  return manager.render(
    ["/bin/sh", programPath(environment, COMMAND_LAUNCHER), "watch", "--service", ...flags],
    variables,
  );
}

export function isServiceInstalled({ files, environment }: System): boolean {
  return files.stat(serviceManager(environment).path) !== null;
}

function systemd(environment: Environment): ServiceManager {
  const quote = (text: string): string => JSON.stringify(text).replaceAll("%", "%%");
  return {
    path: join(xdgFolder(environment, "XDG_CONFIG_HOME", ".config"), "systemd/user", UNIT),
    render: (command, variables) =>
      [
        "[Unit]",
        "Description=herd-resume: rotates coding agents at a token threshold",
        "",
        "[Service]",
        `ExecStart=${command.map((word) => quote(word).replaceAll("$", "$$$$")).join(" ")}`,
        ...variables.map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
        "Restart=always",
        "RestartSec=5",
        "",
        "[Install]",
        "WantedBy=default.target",
        "",
      ].join("\n"),
    start: [
      ["systemctl", "--user", "daemon-reload"],
      ["systemctl", "--user", "enable", UNIT],
      ["systemctl", "--user", "restart", UNIT],
    ],
    stop: ["systemctl", "--user", "disable", "--now", UNIT],
  };
}

function launchd(environment: Environment): ServiceManager {
  const path = join(homeOf(environment), "Library/LaunchAgents", `${LABEL}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const text = (value: string): string => `<string>${escapeXml(value)}</string>`;
  return {
    path,
    render: (command, variables) =>
      [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<plist version="1.0">',
        "<dict>",
        `  <key>Label</key>${text(LABEL)}`,
        `  <key>ProgramArguments</key><array>${command.map(text).join("")}</array>`,
        "  <key>EnvironmentVariables</key><dict>",
        ...variables.map(([name, value]) => `    <key>${name}</key>${text(value)}`),
        "  </dict>",
        "  <key>RunAtLoad</key><true/>",
        "  <key>KeepAlive</key><true/>",
        `  <key>StandardErrorPath</key>${text(statePath(environment, "service-errors.log"))}`,
        "</dict>",
        "</plist>",
        "",
      ].join("\n"),
    start: [["launchctl", "bootstrap", domain, path]],
    stop: ["launchctl", "bootout", `${domain}/${LABEL}`],
  };
}
