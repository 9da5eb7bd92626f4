import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { errorCode, Failure } from '../core/failure.ts';

const OUTPUT_FOLDER = 'onenote-output';

/** Saves an image block under the current folder, and resolves to its path. */
export async function savePicture(
  name: string,
  { mimeType, data }: { mimeType: string; data: string },
): Promise<string> {
  const file = resolve(OUTPUT_FOLDER, `${name}.${mimeType.replace('image/', '')}`);
  try {
    await mkdir(OUTPUT_FOLDER, { recursive: true, mode: 0o700 });
    await writeFile(file, data, { encoding: 'base64', mode: 0o600 });
    return file;
  } catch (error) {
    throw new Failure(
      'unavailable',
      `Could not save ${file} (${String(errorCode(error))}).`,
      'Run the command in a folder that you can write to.',
    );
  }
}
