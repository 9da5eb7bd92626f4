#!/usr/bin/env node

// Old versions of Node must get as far as this check, so nothing is imported before it.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major < 24 || (major === 24 && minor < 5)) {
  console.error(
    `onenote-mcp needs Node 24.5 or newer, but this is ${process.version}: get it from https://nodejs.org.`,
  );
  process.exit(1);
}

// Node's warnings are for this program's developers, and would break a log of one JSON object a line.
process.removeAllListeners('warning');
process.getBuiltinModule('node:module').enableCompileCache();

const { exitWithError } = await import('./exit.ts');
process.on('uncaughtException', (error) => void exitWithError(error));
await import('./commands.ts').then(({ program }) => program.parseAsync()).catch(exitWithError);
