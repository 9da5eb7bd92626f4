import { parseHtml, serializeHtml } from '../html.ts';
import { equationsAsText } from './maths-input.ts';

const STYLES = [
  'background-color',
  'color',
  'font-family',
  'font-size',
  'font-style',
  'font-weight',
  'list-style-type',
  'text-align',
  'text-decoration',
  'width',
];
/** A value with no function in it but a colour. */
const PLAIN_VALUE = /^(?:[\p{L}\d\s#%.,'"-]+|rgba?\([\d\s.,%]+\))$/u;

/** Keeps what OneNote can show. Scripts, forms, style sheets, event handlers and positions go. */
export async function cleanFragment(given: string, notes: Set<string>): Promise<string> {
  // Refuses deep nesting before the cleaner spends time on it.
  const document = parseHtml(given);
  const fragment = equationsAsText(document, notes) ? serializeHtml(document.children) : given;
  const { default: sanitize } = await import('sanitize-html');
  return sanitize(fragment, {
    parser: { recognizeSelfClosing: true },
    allowedTags: [...sanitize.defaults.allowedTags, 'img', 'object', 'del', 'strike', 'ins', 'input'],
    nonTextTags: ['script', 'style', 'title', 'template'],
    allowedAttributes: {
      '*': ['style', 'lang', 'data-tag', 'data-id'],
      a: ['href'],
      img: ['src', 'alt', 'width', 'height'],
      input: ['type', 'checked'],
      li: ['value'],
      object: ['data', 'data-attachment'],
      ol: ['start'],
      table: ['border'],
    },
    allowedClasses: { code: ['language-*'] },
    allowedStyles: { '*': Object.fromEntries(STYLES.map((property) => [property, [PLAIN_VALUE]])) },
    allowedSchemes: ['http', 'https', 'mailto', 'tel', 'onenote', 'name', 'resource'],
    allowedSchemesByTag: { img: ['http', 'https', 'data', 'name', 'resource'] },
    transformTags: {
      iframe: (_, attributes) => {
        const href = attributes['data-original-src'] ?? attributes.src ?? '';
        return { tagName: 'a', attribs: { href }, text: /^https?:/i.test(href) ? href : '' };
      },
    },
  });
}
