import js from "@eslint/js";
import globals from "globals";

const modules = ["seedui/ui/widget/**/*.js"];
const tests = ["tests/ui/*.js"];

export default [
  { ignores: [".*/", "seedui/ui/*/*.js", "!seedui/ui/widget/*.js"] },
  { files: modules, languageOptions: { ecmaVersion: 2022, globals: globals.browser } },
  { files: tests, languageOptions: { globals: globals.node } },
  {
    files: [...modules, ...tests],
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: ["error", "smart"],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text must stay text. Make nodes with el().",
        })),
      ],
    },
  },
];
