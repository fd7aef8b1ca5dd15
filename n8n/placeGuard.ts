import { subNodesOf, type Graph, type GraphNode } from './graph';

export interface PlacedNode extends GraphNode {
	id?: string;
	webhookId?: string;
	position?: number[];
}

/** Canvas units. n8n snaps to a grid of 16, and draws a node that takes sub-nodes wider. */
const GRID = 16;
const ROW = 208;
const [WIDE, NARROW, HIGH] = [304, 128, 160];

const snap = (value: number): number => Math.round(value / GRID) * GRID;
const at = ({ position }: PlacedNode): number[] => position ?? [0, 0];

/** The nodes, with the models, stores and tools that hang from them. */
function withSubNodes(graph: Graph, roots: PlacedNode[]): Set<PlacedNode> {
	const found = new Set(roots);
	for (const parent of found) for (const node of subNodesOf(graph, parent)) found.add(node);
	return found;
}

/**
 * Puts the guard in the first free row under its host, above the middle of its tools. The tools keep
 * their arrangement, and move down together as far as they must.
 */
export function placeGuard(
	graph: Graph,
	guard: PlacedNode,
	host: PlacedNode,
	tools: PlacedNode[],
): void {
	// The wires have changed since the graph was last asked about.
	const hanging = withSubNodes({ ...graph }, tools);
	hanging.delete(host);
	const moving = [...hanging].filter(({ position }) => position);
	const fixed = (graph.nodes as PlacedNode[]).filter(
		(node) =>
			node !== guard && !(hanging.has(node) && node.position) && !node.type.endsWith('.stickyNote'),
	);
	const widths = new Map(
		[...fixed, ...moving].map((node) => [
			node,
			/agent|guardTools|Trigger|openAi$|chain|vectorStore/i.test(node.type) ? WIDE : NARROW,
		]),
	);
	const isFree = ([x, y]: number[], width: number): boolean =>
		fixed.every((node) => {
			const [left, top] = at(node);
			return Math.abs(top - y) >= HIGH || x + width <= left || left + widths.get(node)! <= x;
		});

	const xs = tools.map((tool) => at(tool)[0]);
	const middle = snap((Math.min(...xs) + Math.max(...xs) + NARROW - WIDE) / 2);
	const besides = [0, 1, 2, 3].map((step) => middle + step * NARROW);
	for (let y = snap(at(host)[1] + ROW); !guard.position; y += GRID) {
		const x = besides.find((left) => isFree([left, y], WIDE));
		if (x !== undefined) guard.position = [x, y];
	}

	let down = Math.max(0, at(guard)[1] + ROW - Math.min(...moving.map((node) => at(node)[1])));
	if (down === 0) return;
	const fits = (node: PlacedNode): boolean =>
		isFree([at(node)[0], at(node)[1] + down], widths.get(node)!);
	while (!moving.every(fits)) down += GRID;
	for (const node of moving) node.position = [at(node)[0], at(node)[1] + down];
}
