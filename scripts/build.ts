import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';

// tsc never removes the output of a source file that is gone.
rmSync('dist', { recursive: true, force: true });
// Types are `npm run typecheck`'s job; an install from git only needs the JavaScript.
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: 'inherit' });
chmodSync('dist/cli/main.js', 0o755);
