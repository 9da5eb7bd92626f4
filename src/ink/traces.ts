import { Failure } from '../core/failure.ts';
import { brushFrom, type Brush } from './brush.ts';
import { formatFrom, type TraceFormat } from './format.ts';
import { childNamed, childrenNamed, parseXml, type XmlElement } from './xml.ts';

interface Context {
  format: TraceFormat;
  brush: Brush;
}

/** A stroke whose values are still text. */
export interface Trace extends Context {
  values: string;
}

export interface InkDocument {
  /** The drawn traces, in the order of drawing. */
  traces: Trace[];
  /** A recogniser's best reading of each word, if the ink carries any. */
  words: string[];
  whole: boolean;
}

export function readTraces(inkml: string): InkDocument {
  const { roots, whole } = parseXml(inkml);
  const document: InkDocument = { traces: [], words: [], whole };
  const definitions = new Definitions();
  for (const root of roots) {
    definitions.add(root);
    collect(root, definitions.startingContext(root), definitions, document);
  }
  return document;
}

function collect(parent: XmlElement, inherited: Context, definitions: Definitions, into: InkDocument): void {
  let current = inherited;
  for (const element of parent.children) {
    switch (element.name) {
      case 'trace':
        // A penUp trace is the pen hovering.
        if (element.attributes.type !== 'penUp' && /\S/.test(element.text)) {
          const { format, brush } = definitions.contextOf(element, current);
          into.traces.push({ values: element.text, format, brush });
        }
        break;
      case 'context':
        current = definitions.contextOf(element, current);
        break;
      case 'traceFormat':
        current = { ...current, format: formatFrom(element) };
        break;
      case 'annotationXML':
        collectWords(element, into.words);
        break;
      case 'definitions':
        break;
      default:
        collect(element, definitions.contextOf(element, current), definitions, into);
    }
  }
}

function collectWords(element: XmlElement, words: string[]): void {
  if (element.name === 'literal' && element.text) words.push(element.text);
  const confidence = ({ attributes }: XmlElement) => Number(attributes.confidence) || 0;
  const readings =
    element.name === 'one-of'
      ? element.children.toSorted((a, b) => confidence(b) - confidence(a)).slice(0, 1)
      : element.children;
  for (const reading of readings) collectWords(reading, words);
}

/** A chain of references longer than this is a loop. */
const MAX_HOPS = 16;
/** Whatever refers to a definition reads through its entries again. A pen has a dozen channels at most. */
const MAX_ENTRIES = 100;
const DEFINITION = /^(?:context|brush|inkSource|traceFormat|channelProperties)$/;

const tooManyEntries = () =>
  new Failure(
    'too_large',
    `The handwriting describes a pen with more than the limit of ${MAX_ENTRIES} channels or properties.`,
    'Open the page in OneNote to see it.',
  );

/** Follows the references between traces, contexts, sources, formats and brushes. */
class Definitions {
  readonly #byReference = new Map<string, XmlElement>();
  readonly #resolved = new Map<XmlElement, Partial<Context>>();
  #fallback: Context = { format: formatFrom(), brush: brushFrom([]) };

  /** A later root may use an earlier one's definitions, or reuse their ids for its own. */
  add(element: XmlElement): void {
    if (DEFINITION.test(element.name)) {
      if (element.children.length > MAX_ENTRIES) throw tooManyEntries();
      const { id } = element.attributes;
      if (id) this.#byReference.set(`#${id}`, element).set(id, element);
    }
    for (const child of element.children) this.add(child);
  }

  /** For traces that name no context, or a missing one: the first that is defined at least has the page's units. */
  startingContext(root: XmlElement): Context {
    const first = childNamed(childNamed(root, 'definitions'), 'context');
    const format = (first && this.#resolve(first, 0).format) ?? this.#fallback.format;
    return (this.#fallback = { ...this.#fallback, format });
  }

  contextOf(element: XmlElement, inherited: Context): Context {
    const own = this.#settingsOf(element, 0);
    return { format: own.format ?? inherited.format, brush: own.brush ?? inherited.brush };
  }

  #settingsOf(element: XmlElement, hops: number): Partial<Context> {
    const parent = this.#referenced(element.attributes.contextRef);
    const base = parent && hops < MAX_HOPS ? this.#resolve(parent, hops + 1) : {};
    const brush = childNamed(element, 'brush') ?? this.#referenced(element.attributes.brushRef);
    return {
      format: (element.name === 'context' ? this.#formatOf(element) : undefined) ?? base.format,
      brush: brush?.name === 'brush' ? this.#resolve(brush, hops).brush : base.brush,
    };
  }

  #resolve(definition: XmlElement, hops: number): Partial<Context> {
    let resolved = this.#resolved.get(definition);
    if (!resolved) {
      resolved =
        definition.name === 'brush'
          ? { brush: brushFrom(this.#brushProperties(definition, 0)) }
          : this.#settingsOf(definition, hops);
      this.#resolved.set(definition, resolved);
    }
    return resolved;
  }

  #formatOf(context: XmlElement): TraceFormat | undefined {
    const source = childNamed(context, 'inkSource') ?? this.#referenced(context.attributes.inkSourceRef);
    const format =
      childNamed(context, 'traceFormat') ??
      this.#referenced(context.attributes.traceFormatRef) ??
      childNamed(source, 'traceFormat');
    return format && formatFrom(format, source);
  }

  #brushProperties(brush: XmlElement, hops: number): XmlElement[] {
    const parent = hops < MAX_HOPS ? this.#referenced(brush.attributes.brushRef) : undefined;
    return [
      ...(parent ? this.#brushProperties(parent, hops + 1) : []),
      ...childrenNamed(brush, 'brushProperty'),
    ];
  }

  #referenced(reference: string | undefined): XmlElement | undefined {
    return reference === undefined ? undefined : this.#byReference.get(reference);
  }
}
