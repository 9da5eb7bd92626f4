import type { Element } from 'domhandler';
import { parseColor, WHITE, type Color } from '../colors.ts';
import { attribute, child, closest, nameOf } from '../office/xml.ts';
import { setting, type Styles } from './styles.ts';

const isShaded = (shading: Element | undefined) =>
  parseColor(attribute(shading, 'fill')) !== undefined ||
  !/^(?:clear|nil)$/.test(attribute(shading, 'val') ?? 'nil');

/** A pattern mixes two colours. */
function colorOf(shading: Element): Color | undefined {
  const pattern = attribute(shading, 'val') ?? 'clear';
  if (pattern === 'solid') return parseColor(attribute(shading, 'color'));
  return pattern === 'clear' ? parseColor(attribute(shading, 'fill')) : undefined;
}

/** The colour behind a run, or undefined if it cannot be told, as in a text box or a table whose style has bands. */
export function backgroundOf(run: Element, styles: Styles): Color | undefined {
  const own = child(run, 'rPr');
  const highlight = setting(own, 'highlight') ?? 'none';
  if (highlight !== 'none') return parseColor(highlight);

  const holders: (Element | undefined)[] = [own, ...styles.chain(setting(own, 'rStyle'), 'rPr')];
  let page: Color | undefined = WHITE;
  for (let around = outer(run); around && page; around = outer(around)) {
    const name = nameOf(around);
    const properties = child(around, `${name}Pr`);
    holders.push(properties);
    if (name === 'p') {
      const style = setting(properties, 'pStyle');
      holders.push(...styles.chain(style, 'rPr'), ...styles.chain(style, 'pPr'));
    }
    if (name === 'txbxContent' || styles.shades(setting(properties, 'tblStyle'))) page = undefined;
    if (name === 'document') page = parseColor(attribute(child(around, 'background'), 'color')) ?? WHITE;
  }
  const shading = holders.map((holder) => child(holder, 'shd')).find(isShaded);
  return shading ? colorOf(shading) : page;
}

const outer = (element: Element) => closest(element, 'p', 'tc', 'tbl', 'txbxContent', 'document');
