export { respondingNode } from './respondingNode';
