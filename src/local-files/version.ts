import { hash } from 'node:crypto';
import type { Stats } from 'node:fs';

export const shortHash = (...parts: (string | number)[]): string =>
  hash('sha256', JSON.stringify(parts)).slice(0, 32);

/** A copy can keep the size and the modified time of what it replaces, but not the time of the last change. */
export const versionOf = (path: string, { size, mtimeMs, ctimeMs }: Stats): string =>
  shortHash(path, size, mtimeMs, ctimeMs);
