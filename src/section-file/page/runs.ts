import { splitByKey } from '../../core/split.ts';
import { Property } from '../schema.ts';
import type { PropertySet } from '../store/properties.ts';
import type { Node, Space } from '../store/space.ts';
import { styleFrom, type TextStyle } from './text-style.ts';

export interface Run {
  text: string;
  style: TextStyle;
  /** Describes a construct of maths, or a handwritten word. */
  data: PropertySet | undefined;
  href?: string;
}

const LINK_MARKER = /\uFDDFHYPERLINK\s+"([^"]*)"/;

/** The visible runs of a paragraph. */
export function runsOf(space: Space, { properties }: Node, paragraphStyle: TextStyle): Run[] {
  const text =
    properties.text(Property.text) || properties.data(Property.latin1Text)?.rest().toString('latin1') || '';
  const ends = properties.data(Property.runEnds);
  const styles = properties.ids(Property.runStyles);
  const data = properties.sets(Property.runData);

  const runs: Run[] = [];
  for (let start = 0; start < text.length;) {
    const end = ends && ends.left >= 4 ? Math.max(start, ends.u32()) : text.length;
    const style = styleFrom(space.node(styles[runs.length]), paragraphStyle);
    runs.push({ text: text.slice(start, end), style, data: data[runs.length] });
    start = end;
  }
  return withLinks(runs.filter((run) => run.text));
}

/** Hidden text, which can span runs, gives the address of the link runs after it. Without any, they show their own. */
function withLinks(runs: Run[]): Run[] {
  const visible: Run[] = [];
  let address: string | undefined;
  for (const stretch of splitByKey(runs, ({ style }) => (style.hidden ? 'hidden' : !!style.isLink))) {
    const { hidden, isLink } = stretch[0]!.style;
    const text = stretch.map((run) => run.text).join('');
    if (hidden) {
      address = LINK_MARKER.exec(text)?.[1];
      continue;
    }
    const href = isLink ? (address ?? text.trim().replace(/^www\./i, 'http://$&')) : undefined;
    for (const run of stretch) visible.push(href ? { ...run, href } : run);
    address = undefined;
  }
  return visible;
}
