// Checks the JSDoc types of the package's JavaScript. Run it from the repository's root.
// `tsc` cannot do this: it reports errors in every imported file, even in an excluded one.
import ts from "typescript";

import unchecked from "./unchecked-javascript.js";

const OPTIONS = {
  allowJs: true,
  checkJs: true,
  strict: true,
  noEmit: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext, // like a browser, it needs the extension in an import
  types: [],
};

const files = ts.sys.readDirectory("edge", [".js", ".mjs"]).filter((file) => !unchecked.includes(file));
const program = ts.createProgram(files, OPTIONS);
const errors = files.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));

process.stdout.write(ts.formatDiagnostics(errors, ts.createCompilerHost(OPTIONS)));
console.log(`JavaScript types: ${errors.length} error(s) in ${files.length} file(s).`);
process.exitCode = errors.length ? 1 : 0;
