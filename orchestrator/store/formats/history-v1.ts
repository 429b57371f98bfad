import { isOurRotation, type Rotation } from "../../../policies/cycle/rotation.ts";

/** A rotation as release 0.1 wrote it. Later fields were added without a new version. */
export type RotationV1 = Omit<Rotation, "method" | "methodReason"> & Partial<Rotation>;

export function withMethod<T extends RotationV1>(rotation: T): T & Rotation {
  return { method: isOurRotation(rotation) ? "clear" : null, methodReason: null, ...rotation };
}
