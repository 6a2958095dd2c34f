import js from "@eslint/js";
import globals from "globals";

export default [
  // Fixtures of the source reader imitate other people's code, minified code included.
  { ignores: ["**/target/", "tally/", ".venv/"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
