import type { Element, ParentNode } from 'domhandler';
import type { Mark } from '../../page/model.ts';
import { BLACK, parseColor, type Color } from '../colors.ts';
import { attribute, child, descendants, first } from '../office/xml.ts';

/** A longer chain of styles that are based on each other is a loop. */
const LONGEST_CHAIN = 16;
/** In half points. Text is often nudged by less, to line it up with a picture or an equation. */
const RAISED_BY = 5;

export const setting = (parent: Element | undefined, name: string): string | undefined =>
  attribute(child(parent, name), 'val');

/** Undefined if none of the holders says. A setting without a value is on. */
export function isOn(name: string, ...holders: (Element | undefined)[]): boolean | undefined {
  const holder = holders.find((candidate) => child(candidate, name));
  return holder && !/^(?:0|false|off|none)$/.test(setting(holder, name) ?? '');
}

export interface RunFormat {
  marks: Mark[];
  font: string;
  hidden: boolean;
  /** Undefined where Word chooses one that can be seen. */
  color: Color | undefined;
}

/** What paragraphs and runs take from their styles. */
export class Styles {
  readonly #styles: Map<string | undefined, Element>;
  readonly #shading: Set<Element>;
  readonly #runDefaults: Element | undefined;
  readonly #usualParagraphStyle: string | undefined;

  constructor(root: ParentNode | undefined) {
    const styles = descendants(root, 'style');
    this.#styles = new Map(styles.map((style) => [attribute(style, 'styleId'), style]));
    this.#shading = new Set(styles.filter((style) => first(style, 'shd')));
    this.#runDefaults = child(first(root, 'rPrDefault'), 'rPr');
    const usual = styles.find(
      (style) => attribute(style, 'type') === 'paragraph' && attribute(style, 'default') === '1',
    );
    this.#usualParagraphStyle = attribute(usual, 'styleId');
  }

  /** The `pPr` or `rPr` of a style, then of each style that it is based on. */
  chain(id: string | undefined, kind: 'pPr' | 'rPr'): Element[] {
    return this.#lineage(id).flatMap((style) => child(style, kind) ?? []);
  }

  /** Whether a table's style colours any of its cells. */
  shades(id: string | undefined): boolean {
    return this.#lineage(id).some((style) => this.#shading.has(style));
  }

  #lineage(id: string | undefined): Element[] {
    const lineage: Element[] = [];
    let style = id === undefined ? undefined : this.#styles.get(id);
    while (style && lineage.length < LONGEST_CHAIN) {
      lineage.push(style);
      style = this.#styles.get(setting(style, 'basedOn') ?? '');
    }
    return lineage;
  }

  /** In lower case and without spaces. A built-in style has its English name in every language. */
  nameOf(id: string | undefined): string {
    return (setting(this.#styles.get(id ?? ''), 'name') ?? id ?? '').toLowerCase().replaceAll(' ', '');
  }

  formatOf(own: Element | undefined, paragraphStyle = this.#usualParagraphStyle): RunFormat {
    const ofRun = this.chain(setting(own, 'rStyle'), 'rPr');
    const ofParagraph = [...this.chain(paragraphStyle, 'rPr'), this.#runDefaults];
    const all = [own, ...ofRun, ...ofParagraph];
    const inherited = (name: string) => all.map((holder) => child(holder, name)).find(Boolean);
    // These switch over: struck by both its character style and its paragraph's, a run is not struck.
    const toggled = (name: string) =>
      isOn(name, own) ?? !isOn(name, ...ofRun) !== !isOn(name, ...ofParagraph);
    const alignment = attribute(inherited('vertAlign'), 'val');
    const raised = Number(attribute(inherited('position'), 'val'));

    const marks: Mark[] = [];
    // The weight of a whole paragraph's style, or a link's underline, is no emphasis.
    if (isOn('b', own, ...ofRun)) marks.push('bold');
    if (isOn('i', own, ...ofRun)) marks.push('italic');
    if (isOn('u', own)) marks.push('underline');
    if (isOn('highlight', own)) marks.push('highlight');
    if (toggled('strike') || isOn('dstrike', ...all)) marks.push('strike');
    if (alignment === 'superscript' || raised >= RAISED_BY) marks.push('sup');
    else if (alignment === 'subscript' || raised <= -RAISED_BY) marks.push('sub');
    // Word's automatic colour turns white on dark shading, but stays black under a black highlighter.
    const color =
      parseColor(attribute(inherited('color'), 'val')) ??
      (setting(own, 'highlight') === 'black' ? BLACK : undefined);
    return { marks, font: all.map(fontOf).find(Boolean) ?? '', hidden: toggled('vanish'), color };
  }
}

export function fontOf(properties: Element | undefined): string | undefined {
  const fonts = child(properties, 'rFonts');
  return attribute(fonts, 'asciiTheme') ?? attribute(fonts, 'ascii') ?? attribute(fonts, 'hAnsi');
}
