import { textContent } from 'domutils';
import mammoth from 'mammoth';
import type { RootContent } from 'mdast';
import { htmlToBlocks } from './docx-html.ts';
import { text, verbatim, writeMarkdown } from './markdown.ts';
import { repack, unpack, type Parts } from './office-package.ts';
import { decodeText } from './text.ts';
import type { DocumentReading } from './types.ts';
import { descendants, parsePart, refuseDeepNesting } from './xml.ts';

export async function readDocx(bytes: Buffer): Promise<DocumentReading> {
  const parts = await unpack(bytes);
  for (const [path, part] of parts) {
    const xml = decodeText(part);
    refuseDeepNesting(xml);
    if (xml.includes('<m:oMath')) parts.set(path, Buffer.from(withEquationsAsText(xml)));
  }
  const { value: html } = await mammoth.convertToHtml(
    { buffer: repack(parts) },
    {
      styleMap: [
        "p[style-name='Title'] => h1:fresh",
        "p[style-name='Quote'] => blockquote > p:fresh",
        "p[style-name='List Bullet'] => ul > li:fresh",
        'comment-reference => sup',
      ],
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  const markdown = writeMarkdown([...htmlToBlocks(html), ...headersAndFooters(parts)]).replaceAll(
    '\\[Equation: ',
    '[Equation: ',
  );
  const notes = [
    markdown === '' && 'The document holds no text.',
    html.includes('<img') && 'Pictures in the document are marked, not shown.',
    html.includes('[Equation: ') && 'Equations are given as their symbols, without layout.',
    parts.keys().some((path) => /^word\/(charts|diagrams|embeddings)\//.test(path)) &&
      'Charts, SmartArt and embedded files are left out.',
  ];
  return { kind: 'text', markdown, note: notes.filter(Boolean).join(' ') || null };
}

/** Mammoth drops equations without a trace. */
function withEquationsAsText(xml: string): string {
  return xml.replace(
    /<\/?m:oMathPara\b[^<>]*>|<m:oMath\b[^<>]*(?<!\/)>([^]*?)(?:<\/m:oMath>|$)/g,
    (_, equation?: string) => {
      if (equation === undefined) return '';
      const symbols = Array.from(equation.matchAll(/<m:t(?: [^<>]*)?>([^<]*)/g), ([, symbol]) => symbol);
      return `<w:r><w:t>[Equation: ${symbols.join(' ')}]</w:t></w:r>`;
    },
  );
}

/** Mammoth reads the body alone, and a letter's sender or a draft's status is often only here. */
function headersAndFooters(parts: Parts): RootContent[] {
  const lines = [...parts]
    .filter(([path]) => /^word\/(header|footer)\d*\.xml$/.test(path))
    .flatMap(([, part]) => descendants(parsePart(part), 'p'))
    .map((paragraph) => textContent(descendants(paragraph, 't')).trim())
    .filter((line) => /\p{L}/u.test(line));
  const paragraphs = Array.from(new Set(lines), (line): RootContent => ({
    type: 'paragraph',
    children: [text(line)],
  }));
  return lines.length > 0 ? [verbatim('## Headers and footers'), ...paragraphs] : [];
}
