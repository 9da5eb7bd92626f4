import type { Element } from 'domhandler';
import { grow, overlap } from '../../core/box.ts';
import { WHITE, type Color } from '../colors.ts';
import type { Part } from '../office/part.ts';
import { fillOf, Theme } from '../office/theme.ts';
import { child, children, first, nameOf } from '../office/xml.ts';
import { shapesOf, type Shape } from './shapes.ts';

/** The first of a theme's backgrounds, which is one plain colour. */
const PLAIN_BACKGROUND = '1001';

/** Tells the colour behind the text of each shape on one slide. */
export class Backgrounds {
  readonly theme: Theme;
  readonly #slideColor: Color | undefined;
  /** The shapes and pictures that paint over the slide's colour, with those of its layout and master. */
  readonly #painted: Shape[];

  constructor(slide: Part, shapes: Shape[], templates: Part[], theme: Part | undefined) {
    const outermost = [slide, ...templates].flatMap(({ root }) => children(root));
    const roles = outermost
      .map((part) => child(child(part, 'clrMapOvr'), 'overrideClrMapping') ?? child(part, 'clrMap'))
      .find(Boolean);
    this.theme = new Theme(theme, roles?.attribs);
    const [background] = outermost.flatMap((part) => children(child(child(part, 'cSld'), 'bg')));
    if (!background) this.#slideColor = WHITE;
    else if (background.attribs.idx === PLAIN_BACKGROUND) this.#slideColor = this.theme.colorIn(background);
    else this.#slideColor = this.theme.colorIn(fillOf(background));
    this.#painted = [...shapes, ...templates.flatMap((template) => shapesOf(template, []))].filter(
      ({ element }) => /^(?:pic|graphicFrame)$/.test(nameOf(element)) || isFilled(element),
    );
  }

  /** Undefined if it is not surely one colour. */
  behind({ element, box }: Shape): Color | undefined {
    if (isFilled(element)) return this.theme.colorIn(fillOf(child(element, 'spPr')));
    // Shapes that only touch do not count.
    const inside = box && grow(box, -1);
    const isOverAnother = this.#painted.some((other) => !inside || !other.box || overlap(inside, other.box));
    return isOverAnother ? undefined : this.#slideColor;
  }
}

function isFilled(shape: Element): boolean {
  const fill = fillOf(child(shape, 'spPr'));
  if (fill) return nameOf(fill) !== 'noFill';
  return Number(first(child(shape, 'style'), 'fillRef')?.attribs.idx) > 0;
}
