declare module "ansi-parser" {
  const AnsiParser: {
    /** One entry per UTF-16 unit, with the raw sequences seen since the last `ESC[0m`. */
    parse(input: string): { style: string; content: string }[];
  };
  export default AnsiParser;
}
