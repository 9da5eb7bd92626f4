// Records what test/compatibility holds later releases to: the interface, and a store of the current format.
// A record is a promise, so this replaces one only with --replace, which is for the time before its release.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { FORMAT } from '../src/store/format.ts';
import { breaks } from '../test/compatibility/breaks.ts';
import { makeStore, storesFolder } from '../test/compatibility/make-store.ts';
import { storeKinds } from '../test/compatibility/saved-stores.ts';
import { currentSurface, recordedSurfaces, saveSurface } from '../test/compatibility/surface.ts';
import { globalSetup, globalTeardown } from '../test/support/global-setup.ts';
import '../test/support/loopback-only.ts';

const { replace } = parseArgs({ options: { replace: { type: 'boolean' } } }).values;

const surface = await currentSurface();
const name = `surface-format-${FORMAT}.json`;
const promised = [...recordedSurfaces()].filter(([recorded]) => !(replace && recorded === name));
const broken = promised.flatMap(([, former]) => breaks(former, surface));
if (broken.length > 0) {
  console.error(`Nothing was recorded, because these break an earlier record:\n${broken.join('\n')}`);
  process.exit(1);
}
saveSurface(surface, name);
console.log('Recorded the interface.');

const folder = join(storesFolder, `format-${FORMAT}`);
if (replace || !existsSync(folder)) {
  await globalSetup();
  try {
    // Firestore goes first: without its emulator, nothing is saved.
    for (const kind of storeKinds.toSorted()) await makeStore(kind, join(folder, kind));
  } finally {
    globalTeardown();
  }
  console.log(`Recorded both stores in format ${FORMAT}.`);
}
