// Each prompt, reply, result, picture and memo has a mark of its own, by which the judge follows it through requests.
// A mark is a phrase of plain words, so that no list of names in a handoff repeats it by chance.
import { crc32, deflateSync } from "node:zlib";
import { allText, blocks } from "../../support/messages-api.js";

/** A result has a line to itself. An excerpt of it in a handoff has not, and does not count as the result. */
const MARK = /\b(prompt|note|reply|(?<=^|\\n)result|memo|summary) number (\d+) here\b/gm;

export const phrase = (mark) => `${mark.replace(" ", " number ")} here`;
export const kindOf = (mark) => mark.split(" ")[0];
export const numberOf = (mark) => Number(mark.split(" ")[1]);

export function marksInText(text) {
  return [...text.matchAll(MARK)].map(([, kind, number]) => `${kind} ${number}`);
}

export function marksIn(messages) {
  const pictures = messages.flatMap(blocks).filter(({ type }) => type === "image");
  const widthOf = ({ source }) => Buffer.from(source.data, "base64").readUInt32BE(16);
  return new Set([...marksInText(allText(messages)), ...pictures.map((picture) => `picture ${widthOf(picture)}`)]);
}

/** A PNG whose width is the number of its mark. */
export function pictureOf(mark) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(numberOf(mark)), word(1), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.alloc(numberOf(mark) + 1))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
