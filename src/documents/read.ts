import { isFailure } from '../core/failure.ts';
import { limits, tooLarge } from '../core/limits.ts';
import { extensionOf, isPlainText, typeOfFile } from './file-type.ts';
import { wholeText } from './pages.ts';
import { decodeText } from './text.ts';
import type { DocumentFile, DocumentReading, PagedReading, ReadOptions } from './types.ts';

/** Starts both the Office formats from before 2007 and the encrypted wrapper of today's. */
const COMPOUND_FILE = Buffer.from('d0cf11e0a1b11ae1', 'hex');

/** A file that cannot be read is a reading too, which says why. Only a file past a limit is a `Failure`. */
export async function readDocument(file: DocumentFile, options: ReadOptions = {}): Promise<DocumentReading> {
  const bytes = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length);
  if (bytes.length > limits.documentBytes) {
    throw tooLarge('The file', limits.documentBytes, 'Open it in its own application.');
  }
  const type = await typeOfFile(file);
  if (type === 'text') return readText(bytes);
  if (bytes.length === 0) return unreadable('The file is empty.');
  const obstacle = oldOrProtected(bytes);
  if (obstacle) return unreadable(obstacle);
  if (type === 'onenote') return unreadable('This is a OneNote file. Read its pages with the OneNote tools.');
  if (type === 'unknown' && isPlainText(bytes)) {
    return {
      kind: 'text',
      markdown: decodeText(bytes),
      note: `This is ${describe(file)}, read as plain text.`,
    };
  }
  if (type === 'unknown')
    return unreadable(
      `This is ${describe(file)}. Only Word, Excel, PowerPoint, PDF, text and picture files can be read.`,
    );

  const { label, load } = readers[type];
  const read: Reader = await load();
  try {
    const reading = await read(bytes, options);
    return reading.kind === 'paged' ? { kind: 'text', ...wholeText(reading) } : reading;
  } catch (error) {
    if (isFailure(error)) throw error;
    // The libraries' messages can quote the file, so none is passed on.
    return unreadable(
      `This is ${describe(file)}, but it is damaged or not ${label}. Open it in its own application and save it again.`,
    );
  }
}

type Reader = (bytes: Buffer, options: ReadOptions) => Promise<DocumentReading | PagedReading>;

const readers = {
  docx: { label: 'a Word document', load: async () => (await import('./docx.ts')).readDocx },
  xlsx: { label: 'an Excel workbook', load: async () => (await import('./xlsx.ts')).readXlsx },
  pptx: { label: 'a PowerPoint presentation', load: async () => (await import('./pptx.ts')).readPptx },
  pdf: { label: 'a PDF', load: async () => (await import('./pdf/read.ts')).readPdf },
  picture: {
    label: 'in a picture format that can be read (PNG, JPEG, GIF, WebP, BMP, TIFF, AVIF or SVG)',
    load: async () => (await import('./picture.ts')).readPicture,
  },
};

/** For a search index: null if the file has no text that can be read. */
export async function documentText(file: DocumentFile, maxCharacters: number): Promise<string | null> {
  if ((await typeOfFile(file)) === 'picture') return null;
  const reading = await readDocument(file, { maxCharacters });
  if (reading.kind === 'picture' || reading.kind === 'unreadable') return null;
  return wholeText(reading).markdown.slice(0, maxCharacters);
}

const unreadable = (note: string): DocumentReading => ({ kind: 'unreadable', note });

function readText(bytes: Uint8Array): DocumentReading {
  const markdown = decodeText(bytes);
  let note: string | null = null;
  if (markdown === '') note = 'The file is empty.';
  else if (markdown.includes('\uFFFD') || markdown.includes('\0')) {
    note = 'Some characters could not be read. Save the file as UTF-8 to get them all.';
  }
  return { kind: 'text', markdown, note };
}

function describe({ name, mimeType, bytes }: DocumentFile): string {
  const extension = extensionOf(name);
  const facts = [mimeType, `${bytes.length.toLocaleString('en')} bytes`].filter(Boolean).join(', ');
  return `${extension ? `a .${extension} file` : 'a file'} (${facts})`;
}

/** Compound files are told apart by the names of their streams. */
function oldOrProtected(bytes: Buffer): string | undefined {
  if (!bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) return undefined;
  const holds = (stream: string) => bytes.includes(`${stream}\0`, 0, 'utf16le');
  if (holds('EncryptedPackage')) {
    return 'This Office file is protected by a password or a sensitivity label. Save a copy without the protection to read it.';
  }
  const old = [
    { stream: 'PowerPoint Document', format: 'PowerPoint 97-2003 (.ppt)', modern: '.pptx' },
    { stream: 'WordDocument', format: 'Word 97-2003 (.doc)', modern: '.docx' },
    { stream: 'Workbook', format: 'Excel 97-2003 (.xls)', modern: '.xlsx' },
  ].find(({ stream }) => holds(stream));
  return old && `This file is in the old ${old.format} format. Save it as ${old.modern} or PDF to read it.`;
}
