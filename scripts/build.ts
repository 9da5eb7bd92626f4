/** Joins our own modules, because Node takes a tenth of a second to find hundreds of files. Packages stay as they are. */
import { chmodSync } from 'node:fs';
import { build } from 'rolldown';
import manifest from '../package.json' with { type: 'json' };

const ENTRIES = ['cli/main', 'workers/thread', 'workers/section-thread'];

await build({
  input: Object.fromEntries(ENTRIES.map((name) => [name, `./src/${name}.ts`])),
  platform: 'node',
  external: (specifier) =>
    Object.keys(manifest.dependencies).some((name) => `${specifier}/`.startsWith(`${name}/`)),
  // The tests run the sources, so the executable is to be that same code.
  treeshake: false,
  transform: { target: 'esnext' },
  output: {
    dir: 'dist',
    cleanDir: true,
    // One folder deep, like the sources that find fonts, threads and package.json by a relative path.
    chunkFileNames: 'chunks/[name]-[hash].js',
  },
});
chmodSync('dist/cli/main.js', 0o755);
