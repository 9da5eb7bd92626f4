import type { Element, ParentNode } from 'domhandler';
import { numeral } from '../page/list-markers.ts';
import { children, descendants } from './xml.ts';

const LEVELS = 9;
/** A longer chain of styles that are based on each other is a loop. */
const MAX_HOPS = 16;

const attribute = (element: Element | undefined, name: string) =>
  element?.attributes.find((found) => found.name.endsWith(`:${name}`))?.value;
const child = (parent: Element | undefined, name: string) => children(parent, name)[0];
const setting = (parent: Element | undefined, name: string) => attribute(child(parent, name), 'val');
const indexed = (elements: Element[], key: string) =>
  new Map(elements.map((element) => [attribute(element, key), element]));

/**
 * Counts paragraphs as Word does. Mammoth starts every list at 1 and numbers no heading, so that "see clause 4.2"
 * would point at nothing, or at the wrong clause.
 */
export class Numbering {
  readonly #styles: Map<string | undefined, Element>;
  readonly #lists: Map<string | undefined, Element>;
  readonly #schemes: Map<string | undefined, Element>;
  /** Lists of one scheme count on from each other. */
  readonly #counts = new Map<Element, number[]>();
  readonly #restarted = new Set<Element>();

  constructor(numbering: ParentNode | undefined, styles: ParentNode | undefined) {
    this.#styles = indexed(descendants(styles, 'style'), 'styleId');
    this.#lists = indexed(descendants(numbering, 'num'), 'numId');
    this.#schemes = indexed(descendants(numbering, 'abstractNum'), 'abstractNumId');
  }

  /** Such as "3." or "(b)". To be called once for each paragraph, in order. */
  nextLabel(paragraph: Element): string | undefined {
    const properties = child(paragraph, 'pPr');
    if (child(child(properties, 'rPr'), 'del')) return undefined;
    const list = this.#lists.get(this.#inherited(properties, 'numId'));
    const scheme = this.#schemeOf(list);
    const level = Number(this.#inherited(properties, 'ilvl') ?? 0);
    if (!list || !scheme || !(level >= 0 && level < LEVELS)) return undefined;

    const overrides = indexed(children(list, 'lvlOverride'), 'ilvl');
    const levels = indexed(children(scheme, 'lvl'), 'ilvl');
    const definition = (at: number) => child(overrides.get(`${at}`), 'lvl') ?? levels.get(`${at}`);
    const start = (at: number) =>
      Number(setting(overrides.get(`${at}`), 'startOverride') ?? setting(definition(at), 'start') ?? 1);

    const earlier = this.#counts.get(scheme) ?? [];
    const counts = Array.from({ length: level + 1 }, (_, at) => earlier[at] ?? start(at));
    if (level < earlier.length) counts[level]!++;
    const restart = child(overrides.get(`${level}`), 'startOverride');
    if (restart && !this.#restarted.has(restart)) {
      this.#restarted.add(restart);
      counts[level] = start(level);
    }
    this.#counts.set(scheme, counts);

    if (setting(definition(level), 'numFmt') === 'bullet') return undefined;
    const isLegal = child(definition(level), 'isLgl');
    return (setting(definition(level), 'lvlText') ?? `%${level + 1}.`).replace(
      /%(\d)/g,
      (_, digit: string) => {
        const at = Number(digit) - 1;
        return formatted(counts[at] ?? start(at), isLegal ? 'decimal' : setting(definition(at), 'numFmt'));
      },
    );
  }

  /** From the paragraph, its style, or a style that this is based on. */
  #inherited(properties: Element | undefined, name: string): string | undefined {
    let value = setting(child(properties, 'numPr'), name);
    let style = this.#styles.get(setting(properties, 'pStyle'));
    for (let hops = 0; value === undefined && style && hops < MAX_HOPS; hops++) {
      value = setting(child(child(style, 'pPr'), 'numPr'), name);
      style = this.#styles.get(setting(style, 'basedOn'));
    }
    return value;
  }

  /** A list style's scheme only points, through that style, to the scheme that has the levels. */
  #schemeOf(list: Element | undefined): Element | undefined {
    const own = this.#schemes.get(setting(list, 'abstractNumId'));
    const style = this.#styles.get(setting(own, 'numStyleLink'));
    const linked = this.#lists.get(setting(child(child(style, 'pPr'), 'numPr'), 'numId'));
    return this.#schemes.get(setting(linked, 'abstractNumId')) ?? own;
  }
}

const STYLE_OF_FORMAT = new Map([
  ['lowerLetter', 'lower-alpha'],
  ['upperLetter', 'upper-alpha'],
  ['lowerRoman', 'lower-roman'],
  ['upperRoman', 'upper-roman'],
]);

function formatted(count: number, format = ''): string {
  if (format === 'none') return '';
  if (format === 'decimalZero') return String(count).padStart(2, '0');
  return numeral(count, STYLE_OF_FORMAT.get(format));
}
