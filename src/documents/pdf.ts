import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { extractFormFields, getDocumentProxy, inspectPages } from 'unpdf';
import { joinNotes } from '../core/notes.ts';
import { joinItems } from './pdf-text.ts';
import type { DocumentReading } from './types.ts';

const require = createRequire(import.meta.url);

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** A page with no more characters than this may be a scan that carries a page number or a scanner's stamp. */
const STAMP_LENGTH = 60;
const SCAN_COVERAGE = 0.5;
/** The library keeps every font until it is told not to, and a merged file has new ones on each page. */
const PAGES_PER_CLEANUP = 25;
/** Without these, Chinese, Japanese and Korean text in a standard encoding vanishes. They are all that pdfjs-dist is for. */
const CHARACTER_MAPS = `${dirname(require.resolve('pdfjs-dist/package.json'))}/cmaps/`;
/** What comes of a font that does not say which letters its shapes are. A lone one is a bullet or a sign. */
const GARBLED = /(?:(?![\t\r\n])[\p{Cc}\p{Co}\uFFFD]){3}/u;

export async function readPdf(bytes: Buffer): Promise<DocumentReading> {
  let pdf: Pdf;
  try {
    // The library takes ownership of the bytes that it is given.
    pdf = await getDocumentProxy(new Uint8Array(bytes), {
      verbosity: 0,
      cMapUrl: CHARACTER_MAPS,
      // Nothing is drawn, so no stand-in fonts need loading.
      useSystemFonts: true,
    });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'PasswordException')) throw error;
    return {
      kind: 'unreadable',
      note: 'This PDF is protected by a password. Save a copy without it to read it.',
    };
  }
  try {
    return await readPages(pdf);
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function readPages(pdf: Pdf): Promise<DocumentReading> {
  const fields = (await extractFormFields(pdf)).filter(({ value }) => value);
  const sections: string[] = [];
  const textless: number[] = [];
  const garbled: number[] = [];
  let hasComments = false;
  /** By their words without digits. Telling a scan means decoding it, so a stamp that was seen on one is believed. */
  const stamps = new Map<string, string>();
  for (let number = 1; number <= pdf.numPages; number++) {
    const { words, comments } = await readPage(pdf, number);
    const stamp = words.length <= STAMP_LENGTH ? words.replace(/\d+/g, '0') : null;
    const scanned =
      stamp !== null && (stamp === '' || stamps.has(stamp) || (await isMostlyPicture(pdf, number)));
    if (scanned) textless.push(number);
    if (scanned && stamp && !stamps.has(stamp)) stamps.set(stamp, words);
    if (number % PAGES_PER_CLEANUP === 0) await pdf.cleanup();
    if (GARBLED.test(words)) garbled.push(number);
    hasComments ||= comments !== '';
    sections.push(
      `## Page ${number}`,
      words,
      scanned ? '[No text: scanned, a picture or blank]' : '',
      comments,
    );
  }
  if (fields.length > 0) {
    sections.push('## Form fields', fields.map(({ name, value }) => `- ${name}: ${value}`).join('\n'));
  } else if (textless.length === pdf.numPages && !hasComments) {
    const pages = pdf.numPages === 1 ? 'its one page is a picture' : `its ${pdf.numPages} pages are pictures`;
    const found = [...stamps.values()].join(' ').replace(/\s+/g, ' ').slice(0, 1000);
    const why = `This PDF has next to no text: ${pages} (scanned) or blank. Run text recognition (OCR) on it to read it.`;
    return { kind: 'unreadable', note: found ? `${why} The text that it has begins "${found}".` : why };
  }
  const note = joinNotes(
    textless.length > 0 &&
      `No text could be extracted from ${pageList(textless)} of ${pdf.numPages}: scanned, pictures or blank.`,
    garbled.length > 0 &&
      `Some text on ${pageList(garbled)} is garbled, since its font does not name its letters. Run text recognition (OCR) to read it.`,
  );
  return { kind: 'text', markdown: sections.filter(Boolean).join('\n\n'), note };
}

/** Comments are also how a reader types onto a page that has no form. */
async function readPage(pdf: Pdf, number: number): Promise<{ words: string; comments: string }> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  const annotations: { subtype: string; contentsObj?: { str: string } }[] = await page.getAnnotations();
  page.cleanup();
  const words = joinItems(items.filter((item) => 'str' in item));
  const comments = annotations
    .filter(({ subtype, contentsObj }) => contentsObj?.str && !['Link', 'Popup', 'Widget'].includes(subtype))
    .map(({ contentsObj }) => `[Comment: ${contentsObj!.str.replace(/\s+/g, ' ').trim()}]`);
  // A line of the page must not pass for the heading of another.
  return { words: words.trim().replace(/^(?=#+ )/gm, '\\'), comments: comments.join('\n') };
}

async function isMostlyPicture(pdf: Pdf, number: number): Promise<boolean> {
  const { pages } = await inspectPages(pdf, { pages: [number] });
  (await pdf.getPage(number)).cleanup();
  return pages.some(({ imageCoverage }) => imageCoverage >= SCAN_COVERAGE);
}

/** Such as "pages 2, 5-9". */
function pageList(numbers: number[]): string {
  const runs = Map.groupBy(numbers, (number, at) => number - at);
  const ranges = Array.from(runs.values(), (run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0]));
  return `${numbers.length > 1 ? 'pages' : 'page'} ${ranges.join(', ')}`;
}
