import { isTag, isText, type ChildNode } from 'domhandler';
import { textStyleInside, type TextStyle } from '../onenote/html/text-runs.ts';
import { join, u32, type Id } from './encoding.ts';
import {
  colour,
  data,
  flag,
  integer,
  reference,
  references,
  sets,
  string,
  TYPE,
  type Properties,
  type Space,
  type Value,
} from './objects.ts';

/** The shape and label of each of Graph's tags. */
const TAGS: Record<string, [shape: number, label: string]> = {
  'to-do': [3, 'To Do'],
  'to-do-priority-1': [28, 'To Do priority 1'],
  'to-do-priority-2': [71, 'To Do priority 2'],
  'discuss-with-person-a': [94, 'Discuss with <Person A>'],
  'discuss-with-person-b': [94, 'Discuss with <Person B>'],
  'discuss-with-manager': [95, 'Discuss with manager'],
  'schedule-meeting': [12, 'Schedule meeting'],
  'call-back': [12, 'Call back'],
  'client-request': [8, 'Client request'],
  important: [13, 'Important'],
  question: [15, 'Question'],
  critical: [17, 'Critical'],
  'phone-number': [18, 'Phone number'],
  idea: [21, 'Idea'],
  address: [23, 'Address'],
  'remember-for-blog': [24, 'Remember for blog'],
  'project-a': [100, 'Project A'],
  'project-b': [101, 'Project B'],
  'send-in-email': [106, 'Send in email'],
  contact: [118, 'Contact'],
  'music-to-listen-to': [121, 'Music to listen to'],
  'movie-to-see': [122, 'Movie to see'],
  'source-for-article': [125, 'Source for article'],
  'web-site-to-visit': [125, 'Web site to visit'],
  password: [131, 'Password'],
  'book-to-read': [132, 'Book to read'],
  highlight: [136, 'Highlight'],
  'remember-for-later': [0, 'Remember for later'],
};
const CHECK_BOX_SHAPES = [3, 8, 12, 28, 71, 94, 95];
const SOFT_BREAK = '\v';

interface Run {
  text: string;
  look: TextStyle;
  hidden?: boolean;
}

/** Writes a page's text nodes, with the styles and tags that they share. */
export class Paragraphs {
  readonly #space: Space;
  readonly #styles = new Map<string, Id>();

  constructor(space: Space) {
    this.#space = space;
  }

  /** `name` is the paragraph's style, such as `p` or `h1`. */
  write(nodes: ChildNode[], name: string, look: TextStyle, more: Properties = {}): Id {
    const runs = withLinkMarkers(runsOf(nodes, look));
    let end = 0;
    const ends = runs.slice(0, -1).map(({ text }) => u32((end += text.length)));
    return this.#space.add(TYPE.text, {
      0x1c22: runs.length > 0 ? string(runs.map(({ text }) => text).join('')) : undefined,
      0x1e12: ends.length > 0 ? data(join(ends)) : undefined,
      0x1e13: references(
        runs.map((run) => this.#style(JSON.stringify([run.look, run.hidden]), () => styleOf(run))),
      ),
      0x342c: reference(this.#style(name, () => ({ 0x345a: string(name) }))),
      ...more,
    });
  }

  /** From a `data-tag` attribute. */
  tags(attribute: string | undefined): Value | undefined {
    const tags = (attribute?.split(',') ?? []).map((tag) => {
      const [name = '', status] = tag.trim().split(':');
      const [shape, label] = TAGS[name] ?? [0, name];
      // OneNote sets "done" on whatever is no check box.
      const done = status === 'completed' || !CHECK_BOX_SHAPES.includes(shape);
      const definition = this.#space.add(TYPE.tag, { 0x3464: integer(2, shape), 0x3468: string(label) });
      return { 0x3470: integer(2, Number(done)), 0x3488: reference(definition) };
    });
    return sets(tags);
  }

  #style(key: string, properties: () => Properties): Id {
    const id = this.#styles.get(key) ?? this.#space.add(TYPE.style, properties());
    this.#styles.set(key, id);
    return id;
  }
}

function runsOf(nodes: ChildNode[], look: TextStyle): Run[] {
  return nodes
    .flatMap((node) => {
      if (isText(node)) return { text: node.data.replace(/\r?\n\t*/g, ''), look };
      if (!isTag(node)) return [];
      return node.name === 'br'
        ? { text: SOFT_BREAK, look }
        : runsOf(node.children, textStyleInside(node, look));
    })
    .filter(({ text }) => text);
}

/** A link's address is hidden text in front of it. */
const withLinkMarkers = (runs: Run[]): Run[] =>
  runs.flatMap((run, index) => {
    const { href } = run.look;
    if (!href || href === runs[index - 1]?.look.href) return run;
    return [{ text: `\ufddfHYPERLINK "${href}"`, look: run.look, hidden: true }, run];
  });

function styleOf({ look: { style, href, script }, hidden }: Run): Properties {
  const when = (on: unknown) => (on ? flag(true) : undefined);
  const points = Number.parseFloat(style['font-size'] ?? '');
  return {
    0x1c04: when(style['font-weight'] === 'bold'),
    0x1c05: when(style['font-style'] === 'italic'),
    0x1c06: when(style['text-decoration']?.includes('underline')),
    0x1c07: when(style['text-decoration']?.includes('line-through')),
    0x1c08: when(script === 'sup'),
    0x1c09: when(script === 'sub'),
    0x1c0a: string(style['font-family']),
    0x1c0b: points > 0 ? integer(2, Math.round(points * 2)) : undefined,
    0x1c0c: colour(style.color),
    0x1c0d: colour(style['background-color']?.replace(/^yellow$/, '#ffff00')),
    0x1e14: when(href),
    0x1e16: when(hidden),
  };
}
