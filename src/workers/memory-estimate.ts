import { MB } from '../core/limits.ts';
import type { DocumentFile } from '../documents/types.ts';
import type { TaskName } from './tasks.ts';

/** A thread with its libraries loaded. */
const THREAD_BYTES = 40 * MB;
/** How many times its own length the tree of some markup can take. */
const TREE_FACTOR = 25;
/** A PDF does not say what its streams unpack to, nor a picture what decoding it takes. */
export const UNKNOWN_BYTES = 200 * MB;

/** A generous guess at the most memory that a task will take. */
export async function expectedBytes(name: TaskName, input: unknown[]): Promise<number> {
  if (name === 'readDocument' || name === 'documentText')
    return THREAD_BYTES + (await toRead(input[0] as DocumentFile));
  return THREAD_BYTES + toHold(input) + (name === 'drawPdfPages' ? UNKNOWN_BYTES : 0);
}

async function toRead(file: DocumentFile): Promise<number> {
  const bytes = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length);
  if (bytes.subarray(0, 1024).includes('%PDF')) return UNKNOWN_BYTES + toHold(bytes);
  const { declaredSizes } = await import('../documents/office/package.ts');
  const entries = await declaredSizes(bytes).catch(() => [{ path: '', size: bytes.length }]);
  return entries.reduce((sum, { path, size }) => sum + size * factorOf(path), toHold(bytes));
}

/** Pictures and embedded files are not read, and of a sheet's rows and strings only the text is kept. */
function factorOf(path: string): number {
  if (/\/(?:media|embeddings|pivotCache)\/|calcChain/.test(path)) return 0;
  if (path.endsWith('sharedStrings.xml')) return 4;
  return path.includes('/worksheets/') ? 1 : TREE_FACTOR;
}

/** Any text is taken for markup. Unless shared, bytes are copied on their way to the thread, and again by what reads them. */
function toHold(value: unknown, depth = 0): number {
  if (typeof value === 'string') return TREE_FACTOR * value.length;
  if (ArrayBuffer.isView(value)) return value.buffer instanceof SharedArrayBuffer ? 0 : 3 * value.byteLength;
  if (typeof value !== 'object' || value === null || depth > 2) return 0;
  return Object.values(value).reduce((sum: number, inner) => sum + toHold(inner, depth + 1), 0);
}
