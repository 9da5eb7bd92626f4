import { isFailure } from '../core/failure.ts';
import { limits, tooLarge } from '../core/limits.ts';
import { joinNotes } from '../core/notes.ts';
import { extensionOf, isPlainText, typeOfFile, type DocumentType } from './file-type.ts';
import { plainTextOf } from './plain-text.ts';
import { isOutlookMessage, refusalOf } from './refusals.ts';
import { decodeText, encodingRemark } from './text.ts';
import type { DocumentFile, DocumentReading, ReadOptions } from './types.ts';

type Reader = (bytes: Buffer, options: ReadOptions) => DocumentReading | Promise<DocumentReading>;

const readers = {
  docx: { label: 'a Word document', load: async () => (await import('./word/document.ts')).readWordDocument },
  xlsx: { label: 'an Excel workbook', load: async () => (await import('./excel/workbook.ts')).readWorkbook },
  pptx: {
    label: 'a PowerPoint presentation',
    load: async () => (await import('./slides/presentation.ts')).readPresentation,
  },
  pdf: { label: 'a PDF', load: async () => (await import('./pdf/read.ts')).readPdf },
  eml: { label: 'a mail message', load: async () => (await import('./mail/eml.ts')).readEml },
  msg: { label: 'an Outlook message', load: async () => (await import('./mail/msg.ts')).readMsg },
  html: { label: 'a web page', load: async () => (await import('./html.ts')).readHtml },
  sitePage: { label: 'a site page', load: async () => (await import('./html.ts')).readSitePage },
  picture: {
    label: 'in a picture format that can be read (PNG, JPEG, GIF, WebP, BMP, TIFF, AVIF or SVG)',
    load: async () => (await import('./picture.ts')).readPicture,
  },
};

/** A file that cannot be read is a reading too, which says why. Only a file past a limit is a `Failure`. */
export async function readDocument(file: DocumentFile, options: ReadOptions = {}): Promise<DocumentReading> {
  const bytes = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length);
  if (bytes.length > limits.documentBytes) {
    throw tooLarge('The file', limits.documentBytes, 'Open it in its own application.');
  }
  // A message holds its attachments' streams too, so it is recognised first.
  const type = isOutlookMessage(bytes) ? 'msg' : await typeOfFile(file);
  const refusal = type !== 'msg' && refusalOf(bytes, extensionOf(file.name));
  if (refusal) return unreadable(refusal);
  if (type === 'text') return readText(file, type, options);
  if (bytes.length === 0) return unreadable('The file is empty.');
  if (type === 'onenote') return unreadable('This is a OneNote file. Read its pages with the OneNote tools.');
  if (type === 'unknown') {
    if (options.encoding || isPlainText(bytes)) return readText(file, type, options);
    return unreadable(
      `This is ${describe(file)}. Only Word, Excel, PowerPoint, PDF, mail, text and picture files can be read. Save it as one of those or, if it is text, pass its encoding.`,
    );
  }

  const { label, load } = readers[type];
  const read: Reader = await load();
  try {
    return await read(bytes, options);
  } catch (error) {
    if (isFailure(error)) throw error;
    // The libraries' messages can quote the file, so none is passed on.
    return unreadable(
      `This is ${describe(file)}, but it is damaged or not ${label}. Open it in its own application and save it again.`,
    );
  }
}

/** For a search index: null if the file has no text that can be read. */
export async function documentText(file: DocumentFile, maxCharacters: number): Promise<string | null> {
  if ((await typeOfFile(file)) === 'picture') return null;
  const reading = await readDocument(file, { maxCharacters });
  if (reading.kind === 'picture' || reading.kind === 'unreadable') return null;
  return plainTextOf(reading, maxCharacters);
}

const unreadable = (note: string): DocumentReading => ({ kind: 'unreadable', note });

function readText(file: DocumentFile, type: DocumentType, { encoding }: ReadOptions): DocumentReading {
  const markdown = decodeText(file.bytes, encoding);
  const note = joinNotes(
    type === 'unknown' && `This is ${describe(file)}, read as plain text.`,
    markdown === '' && 'The file is empty.',
    encodingRemark(markdown),
  );
  const isDelimited =
    /^[ct]sv$/.test(extensionOf(file.name) ?? '') || /^text\/(?:csv|tab-sep)/.test(file.mimeType ?? '');
  return { kind: 'text', markdown, note, ...(isDelimited && { isDelimited }) };
}

function describe({ name, mimeType, bytes }: DocumentFile): string {
  const extension = extensionOf(name);
  const facts = [mimeType, `${bytes.length.toLocaleString('en')} bytes`].filter(Boolean).join(', ');
  return `${extension ? `a .${extension} file` : 'a file'} (${facts})`;
}
