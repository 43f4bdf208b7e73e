import typescript from "typescript-eslint";

export default typescript.config(
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      // A profile's text must never be read as markup.
      "no-restricted-syntax": ["error", "[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]"],
    },
  },
  {
    files: ["src/model/**"],
    rules: {
      "no-restricted-globals": ["error", "document", "window", "location", "history", "navigator"],
      "no-restricted-imports": ["error", { patterns: ["**/ui/**", "preact*", "@observablehq/*"] }],
    },
  },
);
