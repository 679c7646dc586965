export const WorkTree = () => null;
