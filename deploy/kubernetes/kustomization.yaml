apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [settings.yaml, api.yaml, worker.yaml]
images:
  - name: orienteer
    newName: registry.example.com/orienteer
    newTag: 0.2.0
