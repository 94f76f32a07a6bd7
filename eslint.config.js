import js from "@eslint/js";
import globals from "globals";

const message = "Names and notes must stay text: build elements instead.";

export default [
  { ignores: [".venv/", "dist/", "runs/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message })),
      ],
    },
  },
];
