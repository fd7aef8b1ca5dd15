import { parentPort } from 'node:worker_threads';
import { examineAnswer, toolFrom, type ToExamine, type ToolSource } from '../../core';

parentPort?.on('message', ({ source, answer }: { source: ToolSource; answer: ToExamine }) => {
	parentPort!.postMessage(examineAnswer(toolFrom(source, answer.call.tool), answer));
});
