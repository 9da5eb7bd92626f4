import type { Element } from 'domhandler';
import { pixels, PIXELS_PER_POINT, styleOf } from './html.ts';
import type { Mark } from './model.ts';
import { shownUrl } from './resources.ts';

/** How text looks at some point in the page, after inheritance. */
export interface TextStyle {
  marks: readonly Mark[];
  href: string | null;
  color: string | null;
  fontSize: number;
}

export const PLAIN: TextStyle = { marks: [], href: null, color: null, fontSize: 11 * PIXELS_PER_POINT };

/** OneNote's Quote style is this grey in italics, and its Code style this font. Nothing else marks either. */
export const QUOTE_COLOR = '#595959';
export const CODE_FONT = 'Consolas';

/** Code that is pasted from an editor or a web page keeps the font that it had there. */
const MONOSPACED = /consolas|courier|menlo|monaco|cascadia|lucida console|\bmono(?:space)?\b/;

/** OneNote has no horizontal rule, so a line of box-drawing characters stands for one. */
export const RULE = '─'.repeat(24);

const MARK_OF_ELEMENT = new Map<string, Mark>([
  ['b', 'bold'],
  ['strong', 'bold'],
  ['i', 'italic'],
  ['em', 'italic'],
  ['s', 'strike'],
  ['del', 'strike'],
  ['strike', 'strike'],
  ['u', 'underline'],
  ['mark', 'highlight'],
  ['sup', 'sup'],
  ['sub', 'sub'],
  ['code', 'code'],
  ['pre', 'code'],
]);

/** Text pasted from the web brings its page's white or off-white with it. */
const NO_HIGHLIGHT =
  /^(?:white(?:smoke)?|transparent|none|inherit|initial|#[ef]{3}$|#(?:[ef][\da-f]){3}$|rgba?\((?:\s*2[2-5]\d\s*[,)]){3}|rgba\(.*,\s*0\))/;

export function textStyleInside(element: Element, outer: TextStyle): TextStyle {
  const { name, attribs } = element;
  const ownMark = MARK_OF_ELEMENT.get(name);
  const link = name === 'a' ? attribs.href?.trim() : undefined;
  if (!ownMark && !link && !attribs.style) return outer;

  const style = { ...outer, href: link ? shownUrl(link) : outer.href };
  const set = (mark: Mark, on: boolean) => {
    if (on === style.marks.includes(mark)) return;
    style.marks = on ? [...style.marks, mark].sort() : style.marks.filter((other) => other !== mark);
  };
  if (ownMark) set(ownMark, true);

  // A heading's own weight and slant are its level's style, and a shaded cell or box is no highlight.
  const isHeading = /^h[1-6]$/.test(name);
  const isBox = /^(?:div|table|tr|td|th)$/.test(name);
  for (const [property, written] of styleOf(element)) {
    const value = written.toLowerCase();
    switch (property) {
      case 'font-weight':
        if (!isHeading) set('bold', /^(?:bold|[6-9]00)/.test(value));
        break;
      case 'font-style':
        if (!isHeading) set('italic', /^(?:italic|oblique)/.test(value));
        break;
      case 'text-decoration':
      case 'text-decoration-line':
        if (value.includes('underline')) set('underline', true);
        if (value.includes('line-through')) set('strike', true);
        break;
      case 'background':
      case 'background-color':
        if (!isBox) set('highlight', value !== '' && !NO_HIGHLIGHT.test(value));
        break;
      case 'vertical-align':
        if (value === 'super' || value === 'sub') set(value === 'sub' ? 'sub' : 'sup', true);
        break;
      case 'top':
        // Word and Outlook write raised and lowered text in this way.
        if (name === 'span' && styleOf(element).get('position') === 'relative' && pixels(value))
          set(value.startsWith('-') ? 'sup' : 'sub', true);
        break;
      case 'font-family':
        set('code', name === 'pre' || MONOSPACED.test(value));
        break;
      case 'font-size':
        if (/p[tx]$/.test(value)) style.fontSize = pixels(value) ?? style.fontSize;
        break;
      case 'color':
        style.color = value;
    }
  }
  return style;
}
