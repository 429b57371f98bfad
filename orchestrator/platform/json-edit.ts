import {
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type JsonObject, UserError, withoutBom } from "./text.ts";

/**
 * A JSON file changed by splicing text at the parser's offsets, so that every other byte stays. (jsonc-parser's own
 * `modify` reflows neighbours, and can break a compact array.)
 */
export class JsonDocument {
  private readonly bom: string;
  private body: string;

  constructor(
    text: string,
    private readonly path: string,
  ) {
    this.bom = text.startsWith("\ufeff") ? "\ufeff" : "";
    this.body = text.trim() === "" ? "{}\n" : withoutBom(text);
    this.refuseDuplicateKeys(this.root());
  }

  get text(): string {
    return this.bom + this.body;
  }

  get value(): JsonObject {
    return JSON.parse(this.body);
  }

  /** The number of entries of the object or array there, or null if there is none. */
  sizeAt(path: JSONPath): number | null {
    return findNodeAtLocation(this.root(), path)?.children?.length ?? null;
  }

  /** Sets a key, making the objects above it as needed. */
  set(path: JSONPath, value: unknown): void {
    const existing = findNodeAtLocation(this.root(), path);
    const parentPath = path.slice(0, -1);
    const key = String(path.at(-1));
    if (existing)
      this.splice(
        existing.offset,
        endOf(existing),
        this.format(value, this.indentAt(existing.offset), this.isExpanded(existing.parent?.parent)),
      );
    else if (findNodeAtLocation(this.root(), parentPath))
      this.insert(this.container(parentPath, "object"), `${JSON.stringify(key)}: `, value);
    else this.set(parentPath, { [key]: value });
  }

  /** Adds to the end of an array, making it if needed. */
  append(path: JSONPath, value: unknown): void {
    if (findNodeAtLocation(this.root(), path)) this.insert(this.container(path, "array"), "", value);
    else this.set(path, [value]);
  }

  remove(path: JSONPath): void {
    const found = findNodeAtLocation(this.root(), path);
    const node = found?.parent?.type === "property" ? found.parent : found;
    const parent = node?.parent;
    if (!node || !parent?.children) return;
    const index = parent.children.indexOf(node);
    const [previous, next] = [parent.children[index - 1], parent.children[index + 1]];
    if (previous) this.splice(endOf(previous), endOf(node), "");
    else if (next) this.splice(node.offset, next.offset, "");
    else this.splice(parent.offset + 1, endOf(parent) - 1, "");
  }

  private insert(container: Node, prefix: string, value: unknown): void {
    const last = container.children?.at(-1);
    const expanded = this.isExpanded(container);
    const outer = this.indentAt(container.offset);
    const indent = last ? this.indentAt(last.offset) : outer + this.indentUnit();
    const entry = `${expanded ? this.newline() + indent : ""}${prefix}${this.format(value, indent, expanded)}`;
    if (last) this.splice(endOf(last), endOf(last), `,${entry}`);
    else this.splice(container.offset + 1, endOf(container) - 1, `${entry}${expanded ? this.newline() + outer : ""}`);
  }

  /** Whether its entries stand on lines of their own. An empty one follows what it is in. */
  private isExpanded(node: Node | undefined): boolean {
    if (!node) return true;
    const first = node.type === "property" ? undefined : node.children?.[0];
    return first ? this.body.slice(node.offset, first.offset).includes("\n") : this.isExpanded(node.parent);
  }

  private format(value: unknown, indent: string, expanded: boolean): string {
    return JSON.stringify(value, null, expanded ? this.indentUnit() : "").replaceAll("\n", this.newline() + indent);
  }

  private indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.body.slice(this.body.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
  }

  private indentUnit(): string {
    return /\n([ \t]+)"/.exec(this.body)?.[1] ?? "  ";
  }

  private newline(): string {
    return this.body.includes("\r\n") ? "\r\n" : "\n";
  }

  private splice(start: number, end: number, text: string): void {
    this.body = this.body.slice(0, start) + text + this.body.slice(end);
  }

  private container(path: JSONPath, type: "object" | "array"): Node {
    const node = findNodeAtLocation(this.root(), path);
    if (node?.type !== type) throw this.refusal(node?.offset ?? 0, `"${path.join(".")}" has to be an ${type}`);
    return node;
  }

  private root(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.body, errors, { disallowComments: true });
    const [error] = errors;
    if (error) {
      const name = printParseErrorCode(error.error)
        .replace(/(?<=.)[A-Z]/g, " $&")
        .toLowerCase();
      const trailingComma =
        this.body.slice(0, error.offset).trimEnd().endsWith(",") && /[\]}]/.test(this.body[error.offset] ?? "");
      throw this.refusal(
        error.offset,
        `it is not valid JSON (${trailingComma ? "a comma before the closing bracket" : name})`,
      );
    }
    if (root?.type !== "object") throw this.refusal(0, "it has to hold a JSON object");
    return root;
  }

  /** An edit would go to the first of two equal keys, while readers take the last. */
  private refuseDuplicateKeys(node: Node): void {
    const keys = new Set<unknown>();
    for (const child of node.children ?? []) {
      const key = child.type === "property" ? child.children?.[0]?.value : child;
      if (keys.has(key)) throw this.refusal(child.offset, `the key "${key}" appears twice`);
      keys.add(key);
      this.refuseDuplicateKeys(child);
    }
  }

  private refusal(offset: number, cause: string): UserError {
    return new UserError(
      `${this.path}, line ${this.body.slice(0, offset).split("\n").length}: ${cause}. Nothing was changed.`,
    );
  }
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
