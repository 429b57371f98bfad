/** Undefined leaves a field as it is. */
export function assignDefined<Part extends object>(
  part: Part,
  found: { [Name in keyof Part]?: Part[Name] | undefined },
): void {
  Object.assign(part, Object.fromEntries(Object.entries(found).filter(([, value]) => value !== undefined)));
}
