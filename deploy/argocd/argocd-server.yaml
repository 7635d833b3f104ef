apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-server
spec:
  template:
    spec:
      containers:
        - name: argocd-server
          volumeMounts:
            - {name: terrahook-extension, mountPath: /tmp/extensions/terrahook, readOnly: true}
      volumes:
        - name: terrahook-extension
          configMap: {name: terrahook-extension}
