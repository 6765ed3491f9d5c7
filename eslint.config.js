import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

import unchecked from "./scripts/unchecked-javascript.js";

const TOOLS = ["eslint.config.js", "scripts/**/*.js"];

export default defineConfig(
  globalIgnores([".*/", "build/", "dist/", ...unchecked]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: TOOLS, languageOptions: { globals: globals.browser } },
  { files: TOOLS, languageOptions: { globals: globals.node } },
);
