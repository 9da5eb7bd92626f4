import { isTag, type Element, type ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import mammoth from 'mammoth';
import { joinNotes } from '../core/notes.ts';
import { htmlToMarkdown } from './docx-html.ts';
import { Numbering } from './docx-numbering.ts';
import { ADDED_STYLES, rewriteForMammoth } from './docx-rewrite.ts';
import { frameBlocks } from './drawingml.ts';
import { joinBlocks, plainParagraph, section } from './markdown.ts';
import { repack, unpack, type Parts } from './office-package.ts';
import { Part } from './part.ts';
import { decodeText } from './text.ts';
import type { DocumentReading } from './types.ts';
import { descendants, first, nameOf, parsePart, refuseDeepNesting } from './xml.ts';

export async function readDocx(bytes: Buffer): Promise<DocumentReading> {
  const parts = await unpack(bytes);
  const { value: html } = await mammoth.convertToHtml(
    { buffer: repack(rewritten(parts)) },
    {
      styleMap: [
        "p[style-name='Title'] => h1:fresh",
        "p[style-name='Quote'] => blockquote > p:fresh",
        "p[style-name='Intense Quote'] => blockquote > p:fresh",
        "p[style-name='List Bullet'] => ul > li:fresh",
        "p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh",
        'comment-reference => sup',
        'highlight => mark',
        'u => u',
        ...ADDED_STYLES,
      ],
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  // Word for the web numbers its main part.
  const bodyPath = parts.keys().find((path) => /^word\/document\d*\.xml$/.test(path)) ?? '';
  const bodyHas = (...tags: string[]) => tags.some((tag) => parts.get(bodyPath)?.includes(tag));
  const markdown = joinBlocks([
    htmlToMarkdown(html),
    ...(bodyHas('txbxContent', ':chart ', ':relIds ') ? drawings(new Part(parts, bodyPath), html) : []),
    ...headersAndFooters(parts),
  ]);
  const note = joinNotes(
    markdown === '' && 'The document holds no text.',
    html.includes('<img') && 'Pictures in the document are marked, not shown.',
    bodyHas('<w:ins ', '<w:del ', '<w:moveTo ') && 'Tracked changes are shown as if they were all accepted.',
    bodyHas('<w:object', '<w:altChunk', '<w:contentPart', '<w14:contentPart') &&
      'Embedded files and handwriting are left out.',
  );
  return { kind: 'text', markdown, note };
}

function rewritten(parts: Parts): Parts {
  const [numbering, styles] = ['word/numbering.xml', 'word/styles.xml'].map((path) =>
    parts.has(path) ? new Part(parts, path).root : undefined,
  );
  const copy = new Map(parts);
  for (const [path, part] of parts) {
    if (/^word\/(?:document\d*|footnotes|endnotes|comments)\.xml$/.test(path)) {
      copy.set(path, Buffer.from(rewriteForMammoth(parsePart(part), new Numbering(numbering, styles))));
    } else refuseDeepNesting(decodeText(part));
  }
  return copy;
}

/** Mammoth reads no chart or SmartArt, and a text box only if it is a rectangle that old versions of Word can show. */
function drawings(body: Part, html: string): string[] {
  const alreadyRead = textContent(parseDocument(html)).replaceAll('\t', ' ');
  const boxed = linesOf(descendants(body.root, 'txbxContent')).filter((line) => !alreadyRead.includes(line));
  const frames = descendants(body.root, 'graphicData')
    .filter((frame) => first(frame, 'chart') ?? first(frame, 'relIds'))
    .flatMap((frame) => frameBlocks(frame, body));
  return [
    ...section('## Text boxes', boxed.map(plainParagraph)),
    ...section('## Charts and SmartArt', frames),
  ];
}

/** Mammoth reads the body alone, and a letter's sender or a draft's status is often only here. */
function headersAndFooters(parts: Parts): string[] {
  const roots = [...parts]
    .filter(([path]) => /^word\/(header|footer)\d*\.xml$/.test(path))
    .map(([, part]) => parsePart(part));
  const lines = linesOf(roots).filter((line) => !/^\d{1,3}$/.test(line));
  return section('## Headers and footers', lines.map(plainParagraph));
}

function wordsOf(element: Element): string {
  const name = nameOf(element);
  if (name === 't') return textContent(element);
  if (/^(?:p?tab|br|cr|p)$/.test(name) && element.children.length === 0) return ' ';
  return name === 'Fallback' ? '' : element.children.filter(isTag).map(wordsOf).join('');
}

/** Each different paragraph once. */
function linesOf(parents: ParentNode[]): string[] {
  const lines = parents.flatMap((parent) => descendants(parent, 'p')).map((line) => wordsOf(line).trim());
  return [...new Set(lines)].filter(Boolean);
}
