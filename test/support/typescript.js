// `node --import` this file, and scripts can import the TypeScript source on Node 20.
import { register } from "node:module";

register("./typescript-loader.js", import.meta.url);
