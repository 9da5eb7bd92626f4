import type { ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { escapeUTF8 } from 'entities';
import { parseDocument } from 'htmlparser2';
import mammoth from 'mammoth';
import type { RootContent } from 'mdast';
import { htmlToBlocks } from './docx-html.ts';
import { frameBlocks } from './drawingml.ts';
import { equationMarkdown } from './equations.ts';
import { paragraph, section, writeMarkdown } from './markdown.ts';
import { repack, unpack, type Parts } from './office-package.ts';
import { Part } from './part.ts';
import { decodeText } from './text.ts';
import type { DocumentReading } from './types.ts';
import { descendants, first, parsePart, refuseDeepNesting } from './xml.ts';

export async function readDocx(bytes: Buffer): Promise<DocumentReading> {
  const parts = await unpack(bytes);
  for (const [path, part] of parts) {
    const xml = decodeText(part);
    refuseDeepNesting(xml);
    if (xml.includes('<m:oMath')) parts.set(path, Buffer.from(withEquationsAsRuns(xml)));
  }
  const { value: html } = await mammoth.convertToHtml(
    { buffer: repack(parts) },
    {
      styleMap: [
        "p[style-name='Title'] => h1:fresh",
        "p[style-name='Quote'] => blockquote > p:fresh",
        "p[style-name='List Bullet'] => ul > li:fresh",
        'r.EquationAsMarkdown => math:fresh',
        'comment-reference => sup',
      ],
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  // Word for the web numbers its main part.
  const bodyPath = parts.keys().find((path) => /^word\/document\d*\.xml$/.test(path)) ?? '';
  const bodyHas = (...tags: string[]) => tags.some((tag) => parts.get(bodyPath)?.includes(tag));
  const markdown = writeMarkdown([
    ...htmlToBlocks(html),
    ...(bodyHas('txbxContent', ':chart ', ':relIds ') ? drawings(new Part(parts, bodyPath), html) : []),
    ...headersAndFooters(parts),
  ]);
  const notes = [
    markdown === '' && 'The document holds no text.',
    html.includes('<img') && 'Pictures in the document are marked, not shown.',
    bodyHas('<w:ins ', '<w:del ', '<w:moveTo ') && 'Tracked changes are shown as if they were all accepted.',
    bodyHas('<w:object', '<w:altChunk', '<w:contentPart', '<w14:contentPart') &&
      'Embedded files and handwriting are left out.',
  ];
  return { kind: 'text', markdown, note: notes.filter(Boolean).join(' ') || null };
}

/** Mammoth drops equations without a trace. */
function withEquationsAsRuns(xml: string): string {
  return xml.replace(/<\/?m:oMathPara\b[^<>]*>|<m:oMath\b[^<>]*(?<!\/)>[^]*?(?:<\/m:oMath>|$)/g, (found) => {
    const equation = first(parseDocument(found, { xmlMode: true }), 'oMath');
    if (!equation) return '';
    const style = '<w:rPr><w:rStyle w:val="EquationAsMarkdown"/></w:rPr>';
    return `<w:r>${style}<w:t>${escapeUTF8(equationMarkdown(equation))}</w:t></w:r>`;
  });
}

/** Mammoth reads no chart or SmartArt, and a text box only if it is a rectangle that old versions of Word can show. */
function drawings(body: Part, html: string): RootContent[] {
  const alreadyRead = textContent(parseDocument(html)).replaceAll('\t', '');
  const boxed = linesOf(descendants(body.root, 'txbxContent')).filter((line) => !alreadyRead.includes(line));
  const frames = descendants(body.root, 'graphicData')
    .filter((frame) => first(frame, 'chart') ?? first(frame, 'relIds'))
    .flatMap((frame) => frameBlocks(frame, body));
  return [...section('## Text boxes', boxed.map(paragraph)), ...section('## Charts and SmartArt', frames)];
}

/** Mammoth reads the body alone, and a letter's sender or a draft's status is often only here. */
function headersAndFooters(parts: Parts): RootContent[] {
  const roots = [...parts]
    .filter(([path]) => /^word\/(header|footer)\d*\.xml$/.test(path))
    .map(([, part]) => parsePart(part));
  const lines = linesOf(roots).filter((line) => !/^\d{1,3}$/.test(line));
  return section('## Headers and footers', lines.map(paragraph));
}

/** Each different paragraph once. */
function linesOf(parents: ParentNode[]): string[] {
  const lines = parents
    .flatMap((parent) => descendants(parent, 'p'))
    .map((line) => textContent(descendants(line, 't')).trim());
  return [...new Set(lines)].filter(Boolean);
}
