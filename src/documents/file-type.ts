import { isUtf8 } from 'node:buffer';
import type { DocumentFile } from './types.ts';

export type DocumentType =
  | 'docx'
  | 'xlsx'
  | 'pptx'
  | 'pdf'
  | 'eml'
  | 'msg'
  | 'html'
  | 'sitePage'
  | 'text'
  | 'picture'
  | 'onenote'
  | 'unknown';

const known: { type: DocumentType; extensions: string; mimeType?: RegExp }[] = [
  { type: 'docx', extensions: 'docx docm dotx dotm', mimeType: /wordprocessingml|ms-word\..*macroenabled/ },
  {
    type: 'xlsx',
    extensions: 'xlsx xlsm xltx xltm',
    mimeType: /spreadsheetml|ms-excel\.(sheet|template)\.macroenabled/,
  },
  {
    type: 'pptx',
    extensions: 'pptx pptm ppsx ppsm potx',
    mimeType: /presentationml|ms-powerpoint\..*macroenabled/,
  },
  { type: 'pdf', extensions: 'pdf', mimeType: /^application\/(x-)?pdf$/ },
  { type: 'eml', extensions: 'eml mht mhtml', mimeType: /^message\/rfc822$/ },
  { type: 'msg', extensions: 'msg', mimeType: /^application\/vnd\.ms-outlook$/ },
  { type: 'html', extensions: 'html htm xhtml', mimeType: /^text\/html$/ },
  { type: 'sitePage', extensions: 'aspx' },
  { type: 'onenote', extensions: 'one onetoc2 onepkg', mimeType: /^application\/(ms)?onenote$/ },
  {
    type: 'picture',
    extensions: 'png jpg jpeg jfif gif webp bmp tif tiff avif heic heif svg',
    mimeType: /^image\//,
  },
  {
    type: 'text',
    extensions:
      'txt text md markdown rst csv tsv log json jsonl ndjson xml yaml yml toml ini cfg conf css ics vcf ' +
      'srt vtt tex sql js mjs jsx ts tsx py rb php java kt c h cpp cs go rs swift r sh ps1 bat',
    mimeType: /^text\/|^application\/(.*\+)?(json|xml|yaml|javascript|x-yaml|x-ndjson|x-sh|sql)$/,
  },
];

export const extensionOf = (name: string | null): string | undefined =>
  /\.([a-z\d]{1,10})$/i.exec(name?.trim() ?? '')?.[1]?.toLowerCase();

/** The name decides where it can, since Windows calls a CSV file an Excel workbook and Graph calls most things bytes. */
export function documentType(name: string | null, mimeType: string | null): DocumentType {
  const extension = extensionOf(name) ?? '';
  const essence = mimeType?.split(';')[0]?.trim().toLowerCase() ?? '';
  const match =
    known.find(({ extensions }) => extensions.split(' ').includes(extension)) ??
    known.find((candidate) => candidate.mimeType?.test(essence));
  return match?.type ?? 'unknown';
}

/** Whether a file of this type is made of characters, whatever markup they spell. */
export const isTextual = (type: DocumentType): boolean => ['text', 'eml', 'html', 'sitePage'].includes(type);

/** Goes by what the bytes are, since a file's name is often missing, generic or wrong. */
export async function typeOfFile({ name, mimeType, bytes }: DocumentFile): Promise<DocumentType> {
  const declared = documentType(name, mimeType);
  // Many programs export a web page under the name of a .doc or .xls file.
  if (
    declared === 'unknown' &&
    /^\s*<(?:!doctype html|html|table)\b/i.test(new TextDecoder().decode(bytes.subarray(0, 200)))
  )
    return 'html';
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  const actual = documentType(null, found?.mime ?? null);
  // Text can begin like a picture ("BMW", "GIFT") by chance, and SVG is a picture that looks like text.
  const isCertain =
    actual === 'picture'
      ? !isPlainText(bytes) && !isTextual(declared)
      : actual !== 'unknown' && !isTextual(actual);
  return isCertain ? actual : declared;
}

export const isPlainText = (bytes: Uint8Array): boolean => isUtf8(bytes) && !bytes.includes(0);
