import type { Element } from 'domhandler';
import { parseColor, type Color } from '../colors.ts';
import type { Part } from './part.ts';
import { child, children, first, nameOf } from './xml.ts';

/** The colours that a workbook or a slide names by their role, such as "accent1". */
export class Theme {
  readonly #scheme: Element | undefined;
  readonly #roles: Element['attribs'];

  /** `roles` is a slide's map from its own names, such as "bg1", to the theme's. */
  constructor(theme: Part | undefined, roles: Element['attribs'] = {}) {
    this.#scheme = first(theme?.root, 'clrScheme');
    this.#roles = roles;
  }

  named(name: string): Color | undefined {
    const { val, lastClr } = children(child(this.#scheme, this.#roles[name] ?? name))[0]?.attribs ?? {};
    return parseColor(lastClr ?? val);
  }

  /** Of a DrawingML element that holds one colour. Undefined if that is lightened, darkened or see-through. */
  colorIn(holder: Element | undefined): Color | undefined {
    const [color] = children(holder);
    if (!color || children(color).some((change) => !isOpaque(change))) return undefined;
    const { val = '', lastClr } = color.attribs;
    return nameOf(color) === 'schemeClr' ? this.named(val) : parseColor(lastClr ?? val);
  }
}

const isOpaque = (change: Element) => nameOf(change) === 'alpha' && change.attribs.val === '100000';

/** The child that says how a shape, a cell, a background or a run of text is filled. */
export const fillOf = (properties: Element | undefined): Element | undefined =>
  children(properties).find((element) => /^(?:no|solid|grad|blip|patt|grp)Fill$/.test(nameOf(element)));
