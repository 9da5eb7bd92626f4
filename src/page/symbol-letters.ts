import { isTag, isText, type ChildNode, type Element } from 'domhandler';
import { fromSymbolFont, isSymbolFont } from '../core/symbol-fonts.ts';
import { styleOf } from './html.ts';
import { SOFT_BREAK } from './paragraph.ts';

/**
 * Turns text in Symbol or Wingdings into the Unicode signs that it shows, and takes that font away. The nodes
 * themselves change, so that an edit finds the signs that were read and its new words are not set in such a font.
 */
export function convertSymbolLetters(nodes: ChildNode[], font = ''): void {
  for (const node of nodes) {
    if (isText(node) && font) {
      const lines = node.data.split(SOFT_BREAK);
      node.data = lines.map((line) => fromSymbolFont(font, line)).join(SOFT_BREAK);
    } else if (isTag(node)) {
      convertSymbolLetters(node.children, takeSymbolFont(node) ?? font);
    }
  }
}

/** Empty if the element sets an ordinary font, and undefined if it sets none. */
function takeSymbolFont(element: Element): string | undefined {
  if (!('face' in element.attribs) && !/font-family/i.test(element.attribs.style ?? '')) return undefined;
  const style = styleOf(element);
  const families = style.get('font-family') ?? element.attribs.face;
  if (families === undefined || families === 'inherit') return undefined;
  const font = families.split(',')[0]!.replace(/["']/g, '');
  if (!isSymbolFont(font)) return '';
  style.delete('font-family');
  delete element.attribs.face;
  if (style.size > 0) element.attribs.style = [...style].map((pair) => pair.join(':')).join(';');
  else delete element.attribs.style;
  return font;
}
