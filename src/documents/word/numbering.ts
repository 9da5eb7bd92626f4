import type { Element, ParentNode } from 'domhandler';
import { fromSymbolFont } from '../../core/symbol-fonts.ts';
import { numeral } from '../../page/list-markers.ts';
import { meaningfulBullet, type ListItem } from '../office/lists.ts';
import { attribute, child, children, descendants } from '../office/xml.ts';
import { fontOf, setting, type Styles } from './styles.ts';

const LEVELS = 9;

const indexed = (elements: Element[], key: string) =>
  new Map(elements.map((element) => [attribute(element, key), element]));

/** Counts paragraphs as Word does, so that "see clause 4.2" points at the right one. */
export class Numbering {
  readonly #styles: Styles;
  readonly #lists: Map<string | undefined, Element>;
  readonly #schemes: Map<string | undefined, Element>;
  /** Lists of one scheme count on from each other. */
  readonly #counts = new Map<Element, number[]>();
  readonly #restarted = new Set<Element>();

  constructor(numbering: ParentNode | undefined, styles: Styles) {
    this.#styles = styles;
    this.#lists = indexed(descendants(numbering, 'num'), 'numId');
    this.#schemes = indexed(descendants(numbering, 'abstractNum'), 'abstractNumId');
  }

  /** To be called once for each paragraph, in order, with its `pPr`. Undefined for one that is in no list. */
  next(properties: Element | undefined): Omit<ListItem, 'markdown'> | undefined {
    const holders = [properties, ...this.#styles.chain(setting(properties, 'pStyle'), 'pPr')];
    const list = this.#lists.get(listSetting(holders, 'numId'));
    const scheme = this.#schemeOf(list);
    const level = Number(listSetting(holders, 'ilvl') ?? 0);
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

    const text = setting(definition(level), 'lvlText');
    if (setting(definition(level), 'numFmt') === 'bullet') {
      const font = fontOf(child(definition(level), 'rPr')) ?? '';
      return { level, label: meaningfulBullet(fromSymbolFont(font, text ?? '')) };
    }
    const isLegal = child(definition(level), 'isLgl');
    const label = (text ?? `%${level + 1}.`).replace(/%(\d)/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      return formatted(counts[at] ?? start(at), isLegal ? 'decimal' : setting(definition(at), 'numFmt'));
    });
    return { level, label };
  }

  /** A list style's scheme only points, through that style, to the scheme that has the levels. */
  #schemeOf(list: Element | undefined): Element | undefined {
    const own = this.#schemes.get(setting(list, 'abstractNumId'));
    const style = this.#styles.chain(setting(own, 'numStyleLink'), 'pPr');
    const linked = this.#lists.get(listSetting(style, 'numId'));
    return this.#schemes.get(setting(linked, 'abstractNumId')) ?? own;
  }
}

const listSetting = (holders: (Element | undefined)[], name: string) =>
  holders.map((holder) => setting(child(holder, 'numPr'), name)).find(Boolean);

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
