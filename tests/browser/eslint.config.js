// Lints the pages' scripts and these tests. Run from the root: `npm run lint` does.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, Dygraph: "readonly" } } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
];
