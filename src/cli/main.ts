#!/usr/bin/env node

// Old versions of Node must get as far as this check, so nothing is imported before it.
if (Number.parseInt(process.versions.node) < 24) {
  console.error(
    `onenote-mcp needs Node 24 or newer, but this is ${process.version}: get it from https://nodejs.org.`,
  );
  process.exit(1);
}

// Node's warnings are for this program's developers, and would break a log of one JSON object a line.
process.removeAllListeners('warning');
process.getBuiltinModule('node:module').enableCompileCache();

const { exitWithError } = await import('./exit.ts');
process.on('uncaughtException', (error) => void exitWithError(error));
await import('./commands.ts').then(({ program }) => program.parseAsync()).catch(exitWithError);
