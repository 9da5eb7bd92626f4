import { open } from 'node:fs/promises';
import { tooLarge } from '../core/limits.ts';
import { readCabinetEntry } from './cabinet.ts';
import { asFailure, throwArchiveFailure } from './failures.ts';
import { fileLimits } from './limits.ts';
import type { SectionLocator } from './model.ts';
import { readZipEntry } from './zip.ts';

/** Rejects with a `Failure`. The bytes may be shared with later calls, so neither change nor transfer them. */
export async function readSectionBytes(locator: SectionLocator): Promise<Uint8Array> {
  if (locator.kind === 'cabinet') return readCabinetEntry(locator).catch(throwArchiveFailure);
  if (locator.kind === 'zip') {
    refuseLargeSection(locator.size);
    return readZipEntry(locator).catch(throwArchiveFailure);
  }
  try {
    await using file = await open(locator.path);
    refuseLargeSection((await file.stat()).size);
    return await file.readFile();
  } catch (error) {
    throw asFailure(error);
  }
}

function refuseLargeSection(size: number): void {
  if (size > fileLimits.sectionBytes)
    throw tooLarge('The section', fileLimits.sectionBytes, 'Move some of its pages to another section.');
}
