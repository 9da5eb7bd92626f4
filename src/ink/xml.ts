import { createRequire } from 'node:module';
import { decodeXML } from 'entities/decode';
import type * as FastXmlParser from 'fast-xml-parser';
import { limits, tooDeep } from '../core/limits.ts';

/** An element, without namespace prefixes. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

type ParsedNode = { ':@'?: Record<string, string>; '#text'?: string } & Record<string, ParsedNode[]>;

// Its CommonJS build is one file, which a new thread loads in a quarter of the time.
const { XMLParser }: typeof FastXmlParser = createRequire(import.meta.url)('fast-xml-parser');
const parser = new XMLParser({
  preserveOrder: true,
  removeNSPrefix: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  ignorePiTags: true,
  processEntities: false,
  maxNestedTags: limits.nesting - 1,
  stopNodes: ['*.trace'],
});

/** Stands in for a run of traces that the parser is spared. Nothing in InkML has this name. */
const LIFTED = 'lifted-traces';
const NO_CHILDREN: XmlElement[] = [];
const plainTrace = /<((?:[\w.-]{1,40}:)?trace)(\s[^<>]{0,2000})?(?<!\/)>/g;
const wantedAttribute = /\s(contextRef|brushRef|type)\s*=\s*(["'])(.*?)\2/g;

/** The top-level elements. Of damaged XML, `whole` is false and what comes before the last whole trace is kept. */
export function parseXml(xml: string): { roots: XmlElement[]; whole: boolean } {
  const { rest, runs } = liftTraces(xml);
  const roots = tryParse(rest, runs);
  if (roots) return { roots, whole: endsProperly(rest) };
  const lastRunEnd = rest.indexOf('>', rest.lastIndexOf(`<${LIFTED} `)) + 1;
  return { roots: tryParse(rest.slice(0, lastRunEnd), runs) ?? [], whole: false };
}

/**
 * Nearly all of the bytes are in traces that hold nothing but numbers. Finding their ends with `indexOf` is several
 * times quicker than the parser's walk, even through a stop node. Anything less plain is left to the parser.
 */
function liftTraces(xml: string): { rest: string; runs: XmlElement[][] } {
  const runs: XmlElement[][] = [];
  let rest = '';
  let copied = 0;
  plainTrace.lastIndex = 0;
  for (let tag; (tag = plainTrace.exec(xml));) {
    const textEnd = xml.indexOf('<', plainTrace.lastIndex);
    const closing = `</${tag[1]}>`;
    if (textEnd < 0 || !xml.startsWith(closing, textEnd)) continue;
    const between = xml.slice(copied, tag.index);
    if (runs.length === 0 || /\S/.test(between)) rest += `${between}<${LIFTED} run="${runs.push([]) - 1}"/>`;

    const attributes: XmlElement['attributes'] = {};
    for (let found; (found = wantedAttribute.exec(tag[2] ?? ''));) attributes[found[1]!] = found[3];
    const text = plainText(xml.slice(plainTrace.lastIndex, textEnd));
    runs.at(-1)?.push({ name: 'trace', attributes, children: NO_CHILDREN, text });
    copied = plainTrace.lastIndex = textEnd + closing.length;
  }
  return { rest: rest + xml.slice(copied), runs };
}

export const childrenNamed = (parent: XmlElement | undefined, name: string): XmlElement[] =>
  parent?.children.filter((child) => child.name === name) ?? [];

export const childNamed = (parent: XmlElement | undefined, name: string): XmlElement | undefined =>
  parent?.children.find((child) => child.name === name);

/** The parser closes whatever is left open without a word, so the end is checked here. */
function endsProperly(xml: string): boolean {
  const lastTag = xml.lastIndexOf('ink>');
  const opening = xml.lastIndexOf('<', lastTag);
  const closesRoot = lastTag >= 0 && /^<\/([\w.-]+:)?$/.test(xml.slice(opening, lastTag));
  if (closesRoot && !/<[\w.:-]*ink[\s>]/.test(xml.slice(lastTag))) return true;
  return xml.trim() === '' || /^<([\w.-]+:)?ink\b[^>]*\/>\s*$/.test(xml.slice(xml.lastIndexOf('<')));
}

function tryParse(xml: string, runs: XmlElement[][]): XmlElement[] | undefined {
  try {
    return toElements(parser.parse(xml), runs);
  } catch (error) {
    if (error instanceof Error && error.message === 'Maximum nested tags exceeded') {
      throw tooDeep('The handwriting', 'Open the page in OneNote to see it.');
    }
    return undefined;
  }
}

function toElements(nodes: ParsedNode[], runs: XmlElement[][]): XmlElement[] {
  return nodes.flatMap((node) => {
    const [name = '#text'] = Object.keys(node);
    const attributes = node[':@'] ?? {};
    if (name === '#text') return [];
    if (name === LIFTED) return runs[Number(attributes.run)]?.splice(0) ?? [];
    const content = node[name] ?? [];
    const text = plainText(content.map((child) => child['#text'] ?? '').join(''));
    return { name, attributes, children: toElements(content, runs), text };
  });
}

/** Text comes raw. Only XML's own five entities and character references are ever expanded. */
function plainText(raw: string): string {
  const text = raw.includes('<') ? raw.replace(/<!--[^]*?(?:-->|$)|<!\[CDATA\[|\]\]>/g, '') : raw;
  return text.includes('&') ? decodeXML(text) : text;
}
