import { isOurRotation, type Rotation } from "../../../policies/cycle/rotation.ts";

/** A rotation as release 0.1 wrote it. Later fields were added without a new version. */
export type RotationV1 = Omit<Rotation, "method" | "methodReason" | "cause" | "checked"> & Partial<Rotation>;

export function withMethod<T extends RotationV1>(rotation: T): T & Rotation {
  if (!isOurRotation(rotation)) return { method: null, methodReason: null, cause: null, checked: [], ...rotation };
  return {
    method: "clear",
    methodReason: null,
    checked: [],
    cause: rotation.trigger === "command" ? "request" : "size",
    ...rotation,
  };
}
