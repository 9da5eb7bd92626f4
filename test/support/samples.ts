import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Public files under their own licences, which is why they are not in this repository. */
const folder = resolve(import.meta.dirname, '../..', process.env.SAMPLES_DIR || 'samples');

export const needsSamples = {
  skip: !existsSync(folder) && 'the public sample files are absent (SAMPLES_DIR)',
};

export const readSample = (path: string) => readFileSync(resolve(folder, path));
